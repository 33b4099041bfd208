"""Results out: as text, JSON and figures."""
