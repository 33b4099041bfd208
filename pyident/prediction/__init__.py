"""Prediction: smoothed counts of contexts, mixed with the structure that ``identify`` finds."""
