"""`explore`: a kept figure must always look like a new one, whatever the function does."""

import gc
import io
import weakref

import ipywidgets
import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest
from helpers.explorer_checks import differing_pixels
from PIL import Image

from course import Beta, BetaBinomial, Dirichlet, explore, plot
from course.display.explorer.limits import stepped
from course.teaching import refresh

X = np.linspace(0.1, 1, 9)
Z = np.add.outer(X, X)

# What a function might do for only some values, and whether the kept figure can take it.
EXTRAS = {
    "title": (lambda ax: ax.set_title("Only now"), True),
    "labels": (lambda ax: ax.set(xlabel="x", ylabel="y"), True),
    "limits": (lambda ax: ax.set(xlim=(-3, 2), ylim=(5, -1)), True),
    "half a limit": (lambda ax: ax.set_ylim(bottom=-2), True),
    "log scale": (lambda ax: ax.set_yscale("log"), True),
    "loglog": (lambda ax: ax.loglog(X, X**9), True),
    "ticks": (lambda ax: ax.set_xticks([0.2, 0.7], ["a", "b"]), True),
    "whole ticks": (lambda ax: plot.density(ax, BetaBinomial(3, 1, 1), "count"), True),
    "grid": (lambda ax: ax.grid(True, axis="y"), True),
    "upside down": (lambda ax: ax.invert_yaxis(), True),
    "no frame": (lambda ax: ax.set_axis_off(), True),
    "own legend": (lambda ax: ax.legend(loc="lower right"), True),
    "bars": (lambda ax: ax.bar(X, X, 0.05, label="bars"), True),
    "log histogram": (lambda ax: ax.hist(X, log=True), True),
    "errors": (lambda ax: ax.errorbar(X, X, 0.1, label="errors"), True),
    "contours": (lambda ax: ax.clabel(ax.contour(X, X, Z)), True),
    "words": (lambda ax: ax.annotate("here", (0.5, 0.5)), True),
    "red title": (lambda ax: ax.set_title("Red", color="red"), False),
    "title restyled": (lambda ax: ax.set_title("Red").set_color("red"), False),
    "categories": (lambda ax: ax.bar(["a", "b"], [1, 2]), False),
    "twin": (lambda ax: ax.twinx().plot(X, 9 * X), False),
    "colour bar": (lambda ax: ax.figure.colorbar(ax.pcolormesh(X, X, Z)), False),
    "figure's title": (lambda ax: ax.plot(X)[0].figure.suptitle("Above"), False),
    "image": (lambda ax: ax.imshow(Z), False),
    "spine": (lambda ax: ax.spines["left"].set_visible(False), False),
    "tick style": (lambda ax: ax.tick_params(labelsize=20), False),
    "square": (lambda ax: ax.set_aspect("equal"), False),
}


@pytest.mark.parametrize("name", EXTRAS)
def test_nothing_outlives_the_value_that_caused_it(name):
    extra, stays_fast = EXTRAS[name]

    @explore(on=False, alt="A line")
    def figure(ax, on=False):
        if name != "categories" or not on:
            ax.plot(X, X**2, label="square")
        if on:
            extra(ax)

    frames = []
    for on in (True, False, True):
        figure.set(on=on)
        assert figure.error is None and not plt.get_fignums()
        assert differing_pixels(figure) <= 20
        frames.append(figure.pixels.copy())
    assert (figure.painter.stage is not None) == stays_fast
    assert not np.array_equal(frames[0], frames[1])


def test_a_legend_follows_its_lines_and_a_triangle_its_labels():
    @explore(
        colour=["red", "blue"], marker=["o", "^"], panels=["ternary", "plain"], alt="Two panels"
    )
    def figure(triangle, ax, colour="red", marker="o"):
        plot.ternary(triangle, Dirichlet([2, 5, 3]))
        if colour == "blue":
            triangle.set_tlabel("top")
        ax.scatter(X, X, color=colour, marker=marker, label="dots")

    for values in ({"colour": "blue"}, {"marker": "^"}, {"colour": "red"}):
        figure.set(**values)
        assert differing_pixels(figure) <= 20


def test_a_move_is_answered_by_one_message_with_the_frame_at_double_density(monkeypatch):
    @explore(a=(1, 9), alt="A beta")
    def figure(ax, a=2):
        plot.density(ax, Beta(a, 2), hdr=0.9)
        return a

    sent = []
    monkeypatch.setattr(ipywidgets.Widget, "_send", lambda _, m, buffers: sent.append((m, buffers)))
    request = {"method": "custom", "content": {"move": {"a": 6}}}
    figure.widgets.box.comm.handle_msg({"content": {"data": request}, "buffers": []})
    ((message, (jpeg,)),) = sent
    assert message["content"]["readout"] == "7"
    picture = np.asarray(Image.open(io.BytesIO(jpeg)), dtype=float)
    assert picture.shape[1] == 2 * 784
    assert np.abs(picture - figure.pixels[..., :3]).mean() < 0.5


def test_the_read_out_is_what_this_frame_prints_and_returns(capsys):
    @explore(n=(1, 9), alt="Nothing")
    def figure(ax, n=1):
        print("n is", n)
        if n > 4:
            ax.tick_params(labelsize=20)  # the function starts again, on a fresh figure
        return f"{n * n} is its square"

    capsys.readouterr()
    for n in (3, 5):
        figure.set(n=n)
        assert figure.readout == f"n is {n}\n{n * n} is its square"
    assert capsys.readouterr().out == ""


def test_an_error_shows_in_place_as_text_and_the_next_move_recovers():
    @explore(a=(-1, 5), alt="A beta")
    def figure(ax, a=1):
        plot.density(ax, Beta(a, 1))
        return "<b>fine</b>"

    figure.set(a=-1)
    assert figure.readout.startswith("ValueError: a must be zero or positive, not -1")
    figure.set(a=3)
    assert figure.error is None and differing_pixels(figure) == 0
    assert "&lt;b&gt;fine" in figure.widgets.readout.value


@pytest.mark.parametrize(
    ("options", "function", "words"),
    [
        ({"a": (0, 1)}, lambda ax, a=0: 1 / a, "division by zero"),
        ({"a": (0, 1)}, lambda ax, a=0: plt.plot([1]), "rather than plt.plot"),
        ({"b": (0, 1)}, lambda ax, a=0: None, "'b' must be both"),
        ({"a": (1, 5)}, lambda ax, a=9: None, "default a=9 is outside"),
        ({"a": (0, 5, "log")}, lambda ax, a=1: None, "start above 0"),
        ({"a": (0, "n")}, lambda ax, a=1: None, "needs n to be a slider"),
        ({"a": 3}, lambda ax, a=1: None, "must be .low, high."),
        ({"alt": ""}, lambda ax: None, "alt must be"),
        ({"alt": (0, 9000)}, lambda ax, alt=1: None, "another name"),
        ({"a": (0, 1)}, lambda left, right, a=0: None, "add panels=2"),
        ({"a": (0, 1), "panels": 2}, lambda ax, a=0: None, "each of its 2 panels"),
        ({"a": (0, 1)}, lambda a=0: None, "first argument must be the axes"),
        ({"a": (0, 1)}, lambda ax, a, b: None, "give b a control or a default"),
        ({"a": [1, 2], "play": "a"}, lambda ax, a=1: None, "play must name one of the sliders"),
        ({"a": ("x", "y")}, lambda ax, a="x": None, "square brackets"),
        ({"a": (0, np.inf)}, lambda ax, a=1: None, "from a low to a higher number"),
        ({"a": (0, 1, 1e-30)}, lambda ax, a=0: None, "too many stops"),
        ({"a": []}, lambda ax, a: None, "no choices"),
        ({"a": [1, 2]}, lambda ax, a=3: None, "not one of the choices"),
        ({"height": (1, 2)}, lambda ax: None, "height must be a number of pixels"),
    ],
)
def test_a_faulty_explorer_fails_its_cell(options, function, words):
    with pytest.raises(Exception, match=words):
        explore(**{"alt": "A picture"} | options)(function)


def test_a_mistake_in_the_first_frame_fails_the_cell_in_two_lines(tmp_path):
    cells = [
        "from course import Beta, explore, plot\nfrom IPython.display import Math",
        "@explore(a=(-1, 5), alt='A beta')\ndef f(ax, a=-1):\n    plot.density(ax, Beta(a, 1))",
        "@explore(a=(1, 5), alt='Nothing')\ndef g(ax, a=1):\n    display(Math(str(a)))",
        "g.set(a=4)\nprint(g.readout)",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in cells])
    notebook.cells[1].metadata.tags = ["raises-exception"]
    refresh.run(notebook, tmp_path / "mistake.ipynb")
    _, (error,), (_,), (printed,) = (cell.outputs for cell in notebook.cells)
    assert error.ename == "ValueError" and error.traceback[0].startswith("ValueError: a must be")
    assert error.traceback[1:] == ["in f: plot.density(ax, Beta(a, 1))"]
    assert printed.text == "$\\displaystyle 4$\n"


def test_a_later_cell_cannot_change_an_earlier_explorer():
    notebook = {"__name__": "__main__", "explore": explore, "np": np}
    cell = """
data, scale, table = np.array([1.0, 2]), 10, {"f": lambda: scale}
def total(): return data.sum() * table["f"]()
@explore(k=(1, 5), alt="Nothing")
def figure(ax, k=1): return k * total()
"""
    exec(cell, notebook)
    exec("data[0] = 99; scale = 0; table.clear(); total = None", notebook)
    notebook["figure"].set(k=2)
    assert notebook["figure"].readout == "60.0"


def test_running_a_cell_again_keeps_memory_level():
    counts, earlier = [], []
    for _ in range(12):
        figure = explore(a=(1, 9), b=["x", "y"], alt="A line")(
            lambda ax, a=1, b="x": ax.plot([0, a])
        )
        earlier.append(weakref.ref(figure.painter.stage))
        counts.append(len(ipywidgets.widgets.widget._instances))
    gc.collect()
    assert len(set(counts)) == 1
    assert sum(stage() is not None for stage in earlier) == 1


@pytest.mark.parametrize("seed", range(5))
def test_stepped_limits_always_hold_the_data_and_never_dwarf_them(seed):
    rng, current = np.random.default_rng(seed), None
    for _ in range(200):
        low, span = rng.normal() * 10.0 ** rng.integers(-2, 5), 10 ** rng.uniform(-3, 5)
        current = stepped((low, low + span), current)
        assert current[0] - 1e-8 * span <= low and low + span <= current[1] + 1e-8 * span
        assert current[1] - current[0] < 2.3 * span
