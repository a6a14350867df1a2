"""The seven opt-in tools for a home assistant. The web tools use nothing in here."""
