"""Status and tuning."""
