"""The course's plots and colours. Each plot takes a matplotlib axes first."""

from .crowds import bars, population
from .curves import density, histogram, intervals, likelihood, mark
from .pictures import figure
from .style import GREY, INK, LIKELIHOOD, POSTERIOR, PRIOR, PURPLE, RED, SKY

__all__ = [
    "GREY",
    "INK",
    "LIKELIHOOD",
    "POSTERIOR",
    "PRIOR",
    "PURPLE",
    "RED",
    "SKY",
    "bars",
    "density",
    "figure",
    "histogram",
    "intervals",
    "likelihood",
    "mark",
    "population",
]
