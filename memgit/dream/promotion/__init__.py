"""From a line worth keeping to an entry in curated memory: which lines, in what words, and where."""
