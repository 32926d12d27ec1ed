"""Figures with controls."""
