"""The miner: which lines of a log are worth keeping."""
