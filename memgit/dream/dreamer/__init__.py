"""A model as dreamer: it reads a brief, and its proposals are held to their evidence."""
