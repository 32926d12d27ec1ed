"""Models for the samplers' tests and benchmark: each gives (log density, start, bounds)."""

import numpy as np
from scipy import signal, special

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


def banana():
    """The first parameter is a standard Gaussian, and the second has the mean 1."""
    return lambda a, b: -a * a / 2 - 2 * (b - a * a) ** 2, {"a": 0, "b": 0}, None


def regression_data(kind):
    """Simulated (design, outcomes): an interaction, precise predictors, or a series' own past."""
    rng = np.random.default_rng(1)
    if kind == "interaction":
        group, score = rng.random(400) < 0.8, rng.normal(100, 15, 400)
        design = np.column_stack([np.ones(400), group, score, group * score])
        return design, design @ [-10, 50, 1, -0.5] + rng.normal(0, 18, 400)
    if kind == "correlated":
        design = 100 * (rng.normal(size=(100, 5)) + 2 * rng.normal(size=(100, 1)))
        return design, design.sum(axis=1) + rng.normal(size=100)
    series = signal.lfilter([1], [1, -0.7, -0.4, -0.1, 0.05, 0.3], rng.normal(0, 0.15, 200))
    lags = [series[5 - k : -k] for k in range(1, 6)]
    return np.column_stack([np.ones(195), *lags]), series[5:]


def regression(kind):
    """With flat priors on the coefficients and on ln σ, and written for one point at a time."""
    design, y = regression_data(kind)

    def log_density(beta, sigma):
        return np.sum(-(((y - design @ beta) / sigma) ** 2) / 2 - np.log(sigma)) - np.log(sigma)

    return log_density, {"beta": np.zeros(design.shape[1]), "sigma": 1}, {"sigma": (0, None)}


def counts_in_groups(kind):
    """Simulated (successes, trials), like Vonesh and Bolker's tadpoles or Tarone's rats."""
    rng = np.random.default_rng(1)
    if kind == "tanks":
        trials = np.repeat([10, 25, 35], 16)
        return rng.binomial(trials, special.expit(rng.normal(1.3, 1.6, 48))), trials
    trials = rng.choice([20, 20, 20, 25, 50], 71)
    return rng.binomial(trials, rng.beta(2.4, 14.3, 71)), trials


def tanks():
    """A log-odds for each of 48 groups, from Normal(m, s): 50 parameters."""
    y, n = counts_in_groups("tanks")

    def log_density(m, s, a):
        z = (a - m[..., None]) / s[..., None]
        groups = y * a - n * np.logaddexp(0, a) - z * z / 2
        return groups.sum(axis=-1) - len(y) * np.log(s) - (m / 1.5) ** 2 / 2 - s

    return log_density, {"m": 0, "s": 1, "a": np.zeros(len(y))}, {"s": (0, None)}


def litters():
    """A chance for each of 71 groups, from Beta(a, b): 73 parameters."""
    y, n = counts_in_groups("litters")

    def log_density(a, b, t):
        groups = (a[..., None] + y - 1) * np.log(t) + (b[..., None] + n - y - 1) * np.log1p(-t)
        return groups.sum(axis=-1) - len(y) * special.betaln(a, b) - 2.5 * np.log(a + b)

    start = {"a": 1, "b": 5, "t": (y + 1) / (n + 6)}
    return log_density, start, {"a": (0, None), "b": (0, None), "t": (0, 1)}
