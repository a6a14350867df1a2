"""The cache, worker processes, tasks and the JSON client."""
