"""Checking one model against its data, and comparing several."""
