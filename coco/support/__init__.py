"""Plumbing that knows nothing of masking: errors, files, the cache, child processes and progress."""
