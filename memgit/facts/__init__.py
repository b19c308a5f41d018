"""What entries say: comparisons, dates, references and secrets."""
