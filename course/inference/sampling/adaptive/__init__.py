"""`mcmc`, the sampler that tunes itself."""
