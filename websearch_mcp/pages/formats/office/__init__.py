"""Readers of Office files, OpenDocument and EPUB. `formats/document.py` chooses among them."""
