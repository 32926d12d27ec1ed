"""How to get an answer: exactly, on a grid, by a Gaussian approximation, or by sampling."""
