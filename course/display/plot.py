"""The course's plots and colours. Each plot takes a matplotlib axes first."""

from course.display.pictures import figure
from course.display.plots.band import band
from course.display.plots.chains import autocorrelation, ranks, running_mean, trace
from course.display.plots.corner import corner
from course.display.plots.densities import area, density, histogram, intervals, likelihood, mark
from course.display.plots.hypotheses import bars, population
from course.display.plots.joint import contours, level_lines, scatter
from course.display.plots.ternary import simplex, ternary
from course.display.style import GREY, INK, LIKELIHOOD, POSTERIOR, PRIOR, PURPLE, RED, SKY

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
    "band",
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
