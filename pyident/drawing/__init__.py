"""Figures, graphs and HTML, in which users' labels stay text. Nothing here knows a model.

Matplotlib is slow to load, so the folders above import ``canvas`` only when they draw.
"""
