"""Memory as stored: its config, layout, entries, records, edits and history."""
