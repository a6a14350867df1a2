"""A file for each outside service that the opt-in tools use."""
