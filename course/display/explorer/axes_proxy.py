"""What a drawing function may do to a kept figure: only things that a stage can undo."""

from collections.abc import Callable
from typing import Any

# These add artists, move limits or only look.
OPEN = frozenset(
    """
    plot scatter step stairs stem errorbar fill fill_between fill_betweenx bar barh hist
    vlines hlines axvline axhline axvspan axhspan axline arrow quiver text annotate legend clabel
    contour contourf tricontour tricontourf pcolormesh semilogx semilogy loglog
    add_artist add_line add_patch add_collection update_datalim
    set_xlim set_ylim invert_xaxis invert_yaxis set_axis_off
    get_xlim get_ylim get_xlabel get_ylabel get_title get_xscale get_yscale
    get_autoscalex_on get_autoscaley_on get_xaxis_transform get_yaxis_transform
    lines name transData transAxes
    """.split()
)
# These can be undone as long as they are given no arguments but the ones listed.
PLAIN = {
    **dict.fromkeys(["set_title", "set_xlabel", "set_ylabel"], ("label",)),
    **dict.fromkeys(["set_tlabel", "set_llabel", "set_rlabel"], ("label",)),
    **dict.fromkeys(["set_xscale", "set_yscale"], ("value",)),
    **dict.fromkeys(["set_xticks", "set_yticks"], ("ticks", "labels")),
    **dict.fromkeys(["set_xticklabels", "set_yticklabels"], ("labels",)),
    "locator_params": ("axis", "integer", "nbins"),
    "grid": ("visible", "axis"),
}


class NeedsFreshFigure(BaseException):
    """Stops a drawing function so that it can start again on real axes of its own.

    It is not an `Exception`, so that the function's own `except` clauses let it through.
    """


class Guard:
    """Stands in for an axes. Anything that it does not know to be safe gets a fresh figure."""

    _ax: Any
    calls: dict[str, str]

    def __init__(self, ax: Any) -> None:
        vars(self).update(_ax=ax, calls={})

    def __getattr__(self, name: str) -> Any:
        if name in OPEN:
            return getattr(self._ax, name)
        if name in PLAIN and not (name == "grid" and self._ax.name == "ternary"):
            return self._checked(name)
        raise NeedsFreshFigure

    def __setattr__(self, name: str, value: Any) -> None:
        raise NeedsFreshFigure

    def set(self, **properties: Any) -> None:
        """As `Axes.set`."""
        for name, value in properties.items():
            getattr(self, f"set_{name}")(value)

    def autoscale(self, enable: bool | None = True, **keywords: Any) -> None:
        """As `Axes.autoscale`, whose `tight` would change the margins for good."""
        if "tight" in keywords:
            raise NeedsFreshFigure
        self._ax.autoscale(enable, **keywords)

    def _checked(self, name: str) -> Callable[..., Any]:
        def call(*args: Any, **keywords: Any) -> Any:
            most = 2 if name.endswith("ticks") else 1
            if len(args) > most or set(keywords) - set(PLAIN[name]):
                raise NeedsFreshFigure
            if name in ("grid", "locator_params"):
                self.calls[name] = self.calls.get(name, "") + repr((args, keywords))
            if name == "set_title":  # Axes.set_title would also move the title
                self._ax.title.set_text(*args, *keywords.values())
                return _Sealed()
            getattr(self._ax, name)(*args, **keywords)
            return _Sealed()

        return call


class _Sealed:
    """Takes the place of a returned label or list of ticks, which must not be restyled."""

    def __getattr__(self, name: str) -> Any:
        raise NeedsFreshFigure
