"""The rules as a judge: they compare two entries, and need no model."""
