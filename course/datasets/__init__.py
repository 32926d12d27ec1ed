"""Small published tables. Each function returns a `Dataset`, whose columns are attributes."""

from importlib import resources
from inspect import cleandoc

import numpy as np

from course.support.checks import Array
from course.support.text import ShownAsTable, Table


class Dataset(ShownAsTable):
    """Named columns, as `data.boys` or `data["boys"]`. A table of one row gives plain numbers."""

    def __init__(self, name: str, description: str | None) -> None:
        lines = (resources.files(__name__) / f"{name}.csv").read_text("utf-8").splitlines()
        self._rows = np.genfromtxt(lines, delimiter=",", names=True, dtype=None, encoding="utf-8")
        self.columns = list(self._rows.dtype.names or ())
        self.description = cleandoc(description or "")

    def __getitem__(self, column: str) -> Array:
        if column not in self.columns:
            raise KeyError(f"{column!r} is not one of the columns {self.columns}")
        return self._rows[column].copy() if self._rows.ndim else self._rows[column].item()

    def __getattr__(self, column: str) -> Array:
        if column not in vars(self).get("columns", ()):
            raise AttributeError(
                f"{column!r} is not one of the columns {vars(self).get('columns')}"
            )
        return self[column]

    def __len__(self) -> int:
        return self._rows.size

    def __dir__(self) -> list[str]:
        return [*self.columns, "columns", "description"]

    def table(self) -> Table:
        rows = np.atleast_1d(self._rows).tolist()
        shown = rows if len(rows) <= 8 else rows[:5]
        notes = [f"The first 5 of {len(rows):,} rows."] * (len(shown) < len(rows))
        notes += [" ".join(paragraph.split()) for paragraph in self.description.split("\n\n")]
        return Table({i: list(map(str, row)) for i, row in enumerate(shown)}, self.columns, notes)


def arbuthnot() -> Dataset:
    """Christenings of boys and girls in London in each year from 1629 to 1710.

    J. Arbuthnot (1710), An argument for Divine Providence, Philosophical Transactions 27, 186-190.
    The counts for 1704 repeat those for 1674, which is probably a copying error.
    """
    return Dataset("arbuthnot", arbuthnot.__doc__)


def bioassay() -> Dataset:
    """Deaths among animals given four doses of a compound; log_dose is ln(dose in g/ml).

    A. Racine, A. P. Grieve, H. Flühler and A. F. M. Smith (1986), Bayesian methods in practice,
    Applied Statistics 35, 93-150, as given by Gelman et al., Bayesian Data Analysis, 3rd edition.
    """
    return Dataset("bioassay", bioassay.__doc__)


def michelson() -> Dataset:
    """Five experiments of 20 runs on the speed of light in air; speed is km/s less 299,000.

    A. A. Michelson (1882), Experimental determination of the velocity of light,
    Astronomical Papers 1, 109-145. The runs were made in 1879.
    """
    return Dataset("michelson", michelson.__doc__)


def paris_births() -> Dataset:
    """Girls and boys born in Paris from 1745 to 1770.

    Studied by P.-S. Laplace (1781), Mémoire sur les probabilités, as given by Gelman et al.,
    Bayesian Data Analysis, 3rd edition.
    """
    return Dataset("paris_births", paris_births.__doc__)


def placenta_previa() -> Dataset:
    """Girls among births with placenta previa, from an early German study.

    As given by Gelman et al., Bayesian Data Analysis, 3rd edition, section 2.4.
    """
    return Dataset("placenta_previa", placenta_previa.__doc__)


def cavendish() -> Dataset:
    """29 measurements of the mean density of the Earth, as a multiple of that of water.

    H. Cavendish (1798), Experiments to determine the density of the Earth, Philosophical
    Transactions 88, 469-526. Use the column measured. He measured the third value as 4.88 but
    added it up as 5.88, and the column density has that slip, which gives his average of 5.48.
    """
    return Dataset("cavendish", cavendish.__doc__)


def newcomb() -> Dataset:
    """66 timings of light over a fixed path; deviation is nanoseconds less 24,800.

    Made by S. Newcomb in 1882, as given by S. M. Stigler (1977), Do robust estimators work with
    real data?, Annals of Statistics 5, 1055-1098, where the true value is put at 33.02.
    """
    return Dataset("newcomb", newcomb.__doc__)


def mendel() -> Dataset:
    """639 pea plants, counted by genotype for seed shape (A is round) and colour (B is yellow).

    G. Mendel (1866), Versuche über Pflanzen-Hybriden: the three-factor cross, summed over its third
    factor, as given by R. A. Fisher (1936), Annals of Science 1, 115-137.
    """
    return Dataset("mendel", mendel.__doc__)


def galton() -> Dataset:
    """Heights in inches, grouped by the inch, of 928 adults and the average of their parents'.

    F. Galton (1886), Regression towards mediocrity in hereditary stature, Journal of the
    Anthropological Institute 15, 246-263. Women's heights were multiplied by 1.08.
    """
    return Dataset("galton", galton.__doc__)


def air_conditioners() -> Dataset:
    """Hours between failures of the air conditioning in two Boeing 720 aircraft, sorted by size.

    F. Proschan (1963), Theoretical explanation of observed decreasing failure rate, Technometrics
    5, 375-383. The aircraft are the seventh and ninth of Cox and Snell, Applied Statistics.
    """
    return Dataset("air_conditioners", air_conditioners.__doc__)


def horse_kicks() -> Dataset:
    """Soldiers killed by horse kicks in each of 14 Prussian army corps, yearly from 1875 to 1894.

    L. von Bortkiewicz (1898), Das Gesetz der kleinen Zahlen.
    """
    return Dataset("horse_kicks", horse_kicks.__doc__)


def coal() -> Dataset:
    """Dates, in years, of 191 British coal-mine explosions of 1851-1962 that killed ten or more.

    R. G. Jarrett (1979), A note on the intervals between coal-mining disasters, Biometrika 66,
    191-193. Two fell on the same day.
    """
    return Dataset("coal", coal.__doc__)


def eight_schools() -> Dataset:
    """The effect of coaching on a test score in eight schools, with its standard error, in points.

    D. B. Rubin (1981), Estimation in parallel randomized experiments, Journal of Educational
    Statistics 6, 377-401, rounded as by Gelman et al., Bayesian Data Analysis, 3rd edition.
    """
    return Dataset("eight_schools", eight_schools.__doc__)


def faithful() -> Dataset:
    """272 eruptions of Old Faithful: each duration, and the wait for the next, in minutes.

    As given by W. Härdle (1991), Smoothing Techniques with Implementation in S.
    """
    return Dataset("faithful", faithful.__doc__)


def weldon() -> Dataset:
    """How many of 26,306 throws of 12 dice had each number of fives and sixes; 10 means 10 or more.

    Thrown by W. F. R. Weldon, as given by K. Pearson (1900), Philosophical Magazine 50, 157-175.
    """
    return Dataset("weldon", weldon.__doc__)
