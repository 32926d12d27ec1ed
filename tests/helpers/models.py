"""Models for the samplers' tests and benchmark: each gives (log density, start, bounds)."""

import numpy as np

from course import Normal, datasets, likelihood

FLIPS = [0, 1, 1, 0, 0]
SAMPLE = [10.3, 9.9, 10.6, 10.2, 10.4]
DOSES, SCHOOLS = datasets.bioassay(), datasets.eight_schools()
PRECISION = np.array([[3.0, -2], [-2, 2]])


def coin(sd=0.1):
    prior, data = Normal(0.5, sd=sd), likelihood.Bernoulli(FLIPS)
    return lambda theta: prior.logpdf(theta) + data.log(theta), {"theta": 0.5}, {"theta": (0, 1)}


def two_unknowns():
    data, on_mu, on_variance = (
        likelihood.Gaussian(SAMPLE),
        Normal(10, sd=0.5**0.5),
        Normal(0.1, sd=0.01),
    )

    def log_density(mu, variance):
        return on_mu.logpdf(mu) + on_variance.logpdf(variance) + data.log(mu, np.sqrt(variance))

    return log_density, {"mu": 10, "variance": 0.1}, {"variance": (0, None)}


def gaussian():
    def log_density(theta1, theta2):
        u, v = theta1 - 4, theta2 - 3
        return -(3 * u * u - 4 * u * v + 2 * v * v) / 2

    return log_density, {"theta1": 0, "theta2": 0}, None


def bioassay():
    x, n, y = DOSES.log_dose, DOSES.animals, DOSES.deaths

    def log_density(alpha, beta):
        z = alpha + np.multiply.outer(x, beta)
        return y @ z - n @ np.logaddexp(0, z)

    return log_density, {"alpha": 0, "beta": 1}, None


def schools(centred=False):
    """With μ ~ Normal(0, 5) and τ ~ half-Cauchy(5)."""
    y, se = SCHOOLS.effect, SCHOOLS.se

    def log_density(mu, tau, x):
        m, t = mu[..., None], tau[..., None]
        theta, eta = (x, (x - m) / t) if centred else (m + t * x, x)
        squares = (eta**2 + ((y - theta) / se) ** 2).sum(axis=-1)
        return -(mu**2) / 50 - np.log1p(tau**2 / 25) - squares / 2 - 8 * centred * np.log(tau)

    return log_density, {"mu": 0, "tau": 1, "x": np.zeros(8)}, {"tau": (0, None)}


def spread_of_schools():
    """Points, and the exact cdf of τ at them, with θ and μ integrated out in closed form."""
    tau = np.linspace(0, 100, 20_001)
    variance = SCHOOLS.se**2 + tau[:, None] ** 2
    precision = (1 / variance).sum(axis=1) + 1 / 25
    squares = (SCHOOLS.effect**2 / variance).sum(axis=1) - (SCHOOLS.effect / variance).sum(
        axis=1
    ) ** 2 / precision
    density = np.exp(-(squares + np.log(variance).sum(axis=1) + np.log(precision)) / 2) / (
        25 + tau**2
    )
    cdf = np.append(0, np.cumsum(density[1:] + density[:-1]))
    return tau, cdf / cdf[-1]
