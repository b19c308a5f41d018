"""Agents' transcripts: one module for each agent turns its records into the same few events."""
