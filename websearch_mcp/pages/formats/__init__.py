"""A reader for each file format. `table.py` chooses among them."""
