"""`review`: the owner takes, rewords, moves or refuses each change of a dream."""
