"""The typed blocks that every reader returns, and the one place that writes them as Markdown."""
