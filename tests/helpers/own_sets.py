"""Tiny masters, as an instructor might write them."""

from nbformat import v4

from course.teaching import files, refresh


def write_set(folder, name="01_quiz", setup="", answer="return 2 * x", test="", prose=""):
    """One problem, `double`, with a visible test. `test` adds lines to it."""

    def cell(source, grade_id, **flags):
        about = {"grade_id": grade_id, "schema_version": 3} | flags
        return v4.new_code_cell(source, metadata={"nbgrader": about})

    solution = f"def double(x):\n    ### BEGIN SOLUTION\n    {answer}\n    ### END SOLUTION"
    cells = [
        v4.new_markdown_cell(f"# {name}\n{prose}"),
        cell(setup or "pass", "setup", locked=True),
        cell(solution, "double-answer", solution=True),
        cell(test or "assert double(2) == 4", "double", grade=True, locked=True, points=1),
    ]
    files.write(folder / f"{name}.ipynb", refresh.dump(v4.new_notebook(cells=cells)))
    return folder / f"{name}.ipynb"


def write_lecture(folder, name, prose):
    cells = [v4.new_markdown_cell(prose)]
    files.write(folder / f"{name}.ipynb", refresh.dump(v4.new_notebook(cells=cells)))
