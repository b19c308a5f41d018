"""`memgit init`: connecting a repository's agents to memgit."""
