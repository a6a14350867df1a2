"""Searching: a chain of providers, asked gently and in order."""
