"""The second route: evaluate the model everywhere, and add."""
