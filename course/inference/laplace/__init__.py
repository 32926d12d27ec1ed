"""The third route: a Gaussian about the peak."""
