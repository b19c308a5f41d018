"""Keeps an AI agent's markdown memory true."""

__version__ = "0.1.0"
