"""One look for the whole course, in the colour-blind-safe palette of Okabe and Ito."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D

PRIOR, LIKELIHOOD, POSTERIOR = "#E69F00", "#009E73", "#0072B2"
RED, PURPLE, SKY, INK, GREY = "#D55E00", "#CC79A7", "#56B4E9", "#222222", "#999999"

# Line styles repeat what the colours say, for readers who cannot tell them apart.
ROLES: dict[str, dict[str, Any]] = {
    "prior": {"color": PRIOR, "linestyle": "--"},
    "likelihood": {"color": LIKELIHOOD, "linestyle": ":"},
    "posterior": {"color": POSTERIOR},
    "exact": {"color": INK, "linewidth": 1.3},
}
OTHERS = (POSTERIOR, RED, PURPLE, SKY, INK, GREY)
GREEK = {
    "alpha": "α", "beta": "β", "delta": "δ", "theta": "θ", "lam": "λ", "mu": "μ", "nu": "ν",
    "rho": "ρ", "sigma": "σ", "tau": "τ", "phi": "φ", "kappa": "κ",
}  # fmt: skip
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")

_SHEET = dict(
    matplotlib.rc_params_from_file(
        Path(__file__).with_name("course.mplstyle"), use_default_template=False
    )
)


@contextmanager
def styled() -> Iterator[None]:
    """Use the style sheet inside a block. `rc_context` would copy every setting on each frame."""
    before = {key: matplotlib.rcParams[key] for key in _SHEET}
    _use(_SHEET)
    try:
        yield
    finally:
        _use(before)


def _use(settings: dict[Any, Any]) -> None:
    # They have been validated once. Matplotlib documents `_set` as its stable way to skip that.
    for key, value in settings.items():
        matplotlib.rcParams._set(key, value)


def look(ax: Any, label: str | None, style: dict[str, Any]) -> dict[str, Any]:
    """Line properties: those of the role that the label starts with, or else an unused colour."""
    role = next((ROLES[name] for name in ROLES if (label or "").lower().startswith(name)), None)
    if role is None and "color" not in style:
        used = [str(line.get_color()).upper() for line in ax.lines]
        role = {"color": min(OTHERS, key=used.count)}
    given = normalize_kwargs(style, Line2D)
    return {"label": label or "_", **(role or {}), **given}


def symbol(name: str | int) -> str:
    """A parameter's name as the lectures write it. An index counts from 0, and its symbol from 1.

    >>> symbol("theta2"), symbol("mu[3]"), symbol("log_dose"), symbol(0)
    ('θ₂', 'μ[3]', 'log dose', 'θ₁')
    """
    name = name if isinstance(name, str) else f"theta{name + 1}"
    parts = re.fullmatch(r"([a-z]+)(\d*)(\[.*\])?", name)
    if parts and parts[1] in GREEK:
        return GREEK[parts[1]] + parts[2].translate(SUBSCRIPTS) + (parts[3] or "")
    return name.replace("_", " ")
