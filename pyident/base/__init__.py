"""The base classes of models and families, and the few models that every layer needs."""
