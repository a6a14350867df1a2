"""Searches through a chain of providers, in order and within their rate limits."""
