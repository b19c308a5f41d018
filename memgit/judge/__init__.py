"""Whether an entry still holds: candidate evidence, the judges, and their remembered verdicts."""
