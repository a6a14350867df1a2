"""Checks against other people's programs. They need more than Python, and each has a make target."""
