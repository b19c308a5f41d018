"""Where memgit meets agents: hooks, MCP, set-up and sync."""
