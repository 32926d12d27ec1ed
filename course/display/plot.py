"""The course's plots and colours. Each plot takes a matplotlib axes first."""

from .crowds import bars, population
from .curves import area, density, histogram, intervals, likelihood, mark
from .pictures import figure
from .planes import contours, corner, level_lines, scatter
from .style import GREY, INK, LIKELIHOOD, POSTERIOR, PRIOR, PURPLE, RED, SKY
from .traces import autocorrelation, ranks, running_mean, trace
from .triangles import simplex, ternary

__all__ = [
    "GREY",
    "INK",
    "LIKELIHOOD",
    "POSTERIOR",
    "PRIOR",
    "PURPLE",
    "RED",
    "SKY",
    "area",
    "autocorrelation",
    "bars",
    "contours",
    "corner",
    "density",
    "figure",
    "histogram",
    "intervals",
    "level_lines",
    "likelihood",
    "mark",
    "population",
    "ranks",
    "running_mean",
    "scatter",
    "simplex",
    "ternary",
    "trace",
]
