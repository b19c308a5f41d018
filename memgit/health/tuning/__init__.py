"""`tune`: fitting the decay curves to a repository's own history."""
