"""The checks, one file for each rule."""
