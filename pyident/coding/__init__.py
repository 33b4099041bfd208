"""Prefix codes for numbers, alphabets and rational rows, from which the families are built."""
