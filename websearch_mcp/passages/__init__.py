"""Finds the passages that answer a question: split, score by words, rerank by meaning, select."""
