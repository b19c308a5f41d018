"""The dream: propose, verify, commit."""
