"""Plumbing that knows nothing of models: errors, limits, numbers, files, progress and markup."""
