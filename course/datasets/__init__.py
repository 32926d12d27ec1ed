"""Small published tables. Each function returns a `Dataset`, whose columns are attributes."""

from importlib import resources
from inspect import cleandoc

import numpy as np

from ..probability.checks import Array
from ..probability.text import ShownAsTable, Table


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
