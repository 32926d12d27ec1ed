"""Numerical methods on plain arrays and functions, which know nothing of distributions."""
