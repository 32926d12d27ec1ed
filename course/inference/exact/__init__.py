"""The first route: a formula, where the prior is conjugate to the data."""
