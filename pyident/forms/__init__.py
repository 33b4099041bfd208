"""E-processes and confidence sequences for forms, from which the families build their tests."""
