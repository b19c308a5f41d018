"""Memory as stored: config, entries, frontmatter, edits and ages."""
