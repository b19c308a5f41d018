"""The version of memgit, apart from `__init__` so that no module imports the package that imports it."""

__version__ = "0.2.0"
