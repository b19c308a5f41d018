"""Agents' transcripts. Each agent's module `recognises` its records, and turns them into `events`."""
