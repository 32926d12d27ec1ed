"""The fourth route: draws from the posterior."""
