"""Reading a page: where we may go, the download, and its text."""
