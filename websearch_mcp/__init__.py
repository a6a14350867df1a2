"""Web search for local models."""

__version__ = "0.1.0"
