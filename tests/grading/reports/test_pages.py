"""What students and instructors read."""

import base64
import json
import shutil

import openpyxl
import pytest
from helpers.browser import chromium
from helpers.kernel import ROOT
from helpers.term import TWO, write_master

from course.grading.reports import markup, pages

PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
ESSAY = "The prior is a weighted average of the two posteriors, so it cannot lie below them both."


def shown(**data):
    return {
        "output_type": "display_data",
        "data": {k.replace("_", "/"): v for k, v in data.items()},
    }


@pytest.fixture
def project(term):
    """Ann's project, with every kind of output, a picture beside it and a file of data."""
    shutil.copy(ROOT / "solutions/project.ipynb", term.solutions)
    notebook = json.loads((ROOT / "exercises/project.ipynb").read_bytes())
    cells = {cell["id"]: cell for cell in notebook["cells"]}
    cells["look"]["source"] = "See ![my sketch](figures/my%20sketch.png)"
    cells["look-answer"]["source"] = f"while True: pass  # {'long ' * 60}"
    table = f"<style>p {{}}</style><table><tr>{'<td onclick=x()>wide cell' * 30}</div></table>"
    cells["look-answer"]["outputs"] = [
        shown(image_png=base64.b64encode(PIXEL).decode(), text_plain="mean = 0.42"),
        shown(text_markdown="**In bold**", text_plain="<IPython.core.display.Markdown object>"),
        shown(text_latex="$\\displaystyle \\frac{1}{2}$", text_plain="<IPython.core.display.Math>"),
        shown(text_html=f"{table}<script>x()</script>", text_plain="<IPython.core.display.HTML>"),
    ]
    files = {"ann/p.ipynb": notebook, "ann/figures/my sketch.png": PIXEL, "ann/data/my.csv": b"1"}
    term.run("a.zip", files)
    return term


def test_a_project_is_shown_whole_and_is_not_run(project):
    assert list(project.table()[0].values()) == [
        "ann",
        "project",
        "",
        "",
        "project: awaiting a mark",
    ]
    work, _, rubric = project.page("written_answers.html").partition("<aside>")
    assert "For the marker" in rubric and "For the marker" not in project.page("feedback/ann.html")
    for page in (work, project.page("feedback/ann.html")):
        for part in (
            "while True",
            "mean = 0.42",
            "<strong>In bold",
            "<mfrac",
            "<td>wide",
            "data/my.csv",
        ):
            assert part in page
        assert 'alt="my sketch" src="data:image/png' in page
        assert not any(part in page for part in ("IPython", "onclick", "x()", "p {}"))


def test_a_project_is_marked_by_its_steps_or_as_a_whole(project):
    rows = list(openpyxl.load_workbook(project.out / "manual_marks.xlsx")["marks"].values)[1:]
    assert [row[4] for row in rows] == [4, 4, 8, 6, 5, 7, 6]
    project.enter(*([*row[:3], row[4] - 1, None, f"On step {n}"] for n, row in enumerate(rows, 1)))
    project.run()
    assert project.column("project", "project") == {"ann": "33"}
    step = project.page("feedback/ann.html").partition("<h3>2. ")[2].partition("</article>")[0]
    assert "3 of 4" in step and "On step 2" in step and "mean = 0.42" in step
    project.enter(["ann", "project", "project", 30])
    assert "add up to 33, but its own row gives 30" in project.run(status=1)


def test_feedback_has_each_answer_beside_its_mark_and_nothing_of_anyone_elses(term):
    files = {
        "anne.ipynb": term.work("As $\\frac{1}{2}$ <script>", "Second"),
        "bo.ipynb": term.work("Secret"),
    }
    term.run("a.zip", files, listing="Ann\nbo")
    term.enter(["anne", 1, "why", 7, None, "Good <b>"], ["anne", 1, None, None, None, "Well done"])
    term.run()
    page = term.page("feedback/anne.html")
    first = page.partition("<article>")[2].partition("</article>")[0]
    assert all(
        part in first for part in ("Say why", "7 of 10", "Good &lt;b&gt;", "<mfrac", "&lt;script")
    )
    assert "Well done" in page and "7 of 20 so far" in page
    assert not any(part in page for part in ("Secret", "model answer", "Ann", "<script"))


@pytest.mark.parametrize("text", ["a*b*c", "$5 or $10", "$5-$10", "x**2 + y**2", "(a)*(b)*(c)"])
def test_products_and_prices_stay_as_typed(text):
    assert markup.comment(text) == markup.markdown(text) == f"<p>{text}</p>\n"


def test_a_comment_is_plain_but_for_code_and_mathematics():
    assert markup.comment("# of __init__ *args*") == "<p># of __init__ *args*</p>\n"
    assert "<code>x</code>" in markup.comment("`x`") and "<msup" in markup.comment("$x^2$")


def test_the_same_longer_answers_are_pointed_out_and_cost_nothing(term):
    texts = {"ann": ESSAY, "bo": ESSAY.upper().replace(" ", "\n"), "cy": ESSAY + " I think."}
    said = term.run("a.zip", {f"{name}.ipynb": term.work(t, "Yes.") for name, t in texts.items()})
    assert "01_odds, why: ann; bo" in said and len(term.table("same_answers.csv")) == 1
    assert set(term.notes().values()) == {""}
    term.settle([term.code("ann"), "ann; bo"], [term.code("bo"), "ann; bo"])
    term.run()
    assert not term.table("same_answers.csv")


def test_late_work_rewrites_only_its_own_pages(term, monkeypatch):
    monkeypatch.setattr(pages, "MAX_ANSWERS", 2)
    files = {f"{name}.ipynb": term.work(name) for name in ("bo", "cy", "di")}
    term.run("a.zip", files | {"bo/2.ipynb": term.work("Two", on=TWO)})
    before = {path: path.stat().st_ino for path in term.out.glob("*/*.html")}
    term.run("late.zip", {"ann.ipynb": term.work("Late")})
    changed = {p.name for p in term.out.glob("*/*.html") if before.get(p) != p.stat().st_ino}
    assert changed == {"ann.html", "01_odds-why-2.html", "01_odds-how-2.html"}
    assert 'href="written/01_odds-why-2.html"' in term.page("written_answers.html")


@pytest.mark.ci
def test_no_page_is_wider_than_a_phone(project):
    formula = "$$" + " + ".join(["\\frac{a}{b}"] * 40) + "$$"
    project.run("b.zip", {"ann.ipynb": project.work(f"{'x' * 200}\n\n{formula}")})
    long = "05_ch2_reparametrisation_and_ignorance_and_more"
    write_master(project.solutions, long, ["which", "whence"])
    project.run("c.zip", {"ann.ipynb": project.work("So.", on=long)})
    project.enter(["ann", 1, "why", 1, None, "y" * 200], ["ann", 1, None, None, None, formula])
    project.run()
    with chromium(width=360, height=740) as page:
        for name in ("feedback/ann.html", "written_answers.html"):
            page.goto((project.out / name).as_uri())
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
            assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
