"""A term with two short sets of written answers, which are marked without starting a kernel."""

import json
import re
import zipfile

import nbformat
import openpyxl
from helpers.classroom import grade, marks, save
from nbformat.v4 import new_markdown_cell, new_notebook

from course.grading.ledger import Ledger
from course.teaching import masters

ONE, TWO = "01_odds", "02_grids"
PROBLEMS = {ONE: ("why", "how"), TWO: ("when", "where")}  # of 10 points each


def write_master(folder, name, problems):
    cells = []
    for problem in problems:
        cells += [
            new_markdown_cell(f"## Say {problem} (10 points)\n\nTell in a few words {problem} so."),
            new_markdown_cell("The model answer. **Rubric:** ten for sense."),
        ]
        flags = {"grade": True, "solution": True, "points": 10, "grade_id": problem}
        cells[-1].metadata["nbgrader"] = flags
    folder.mkdir(exist_ok=True)
    nbformat.write(new_notebook(cells=cells), folder / f"{name}.ipynb")


def moodle(name, number, file="work.ipynb"):
    return f"{name}_{number}_assignsubmission_file/{file}"


def worksheet(*people, maximum="20.00"):
    """Moodle's grading worksheet, for people given as (number, name, email)."""
    lines = [
        '\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade",'
        '"Grade can be changed","Last modified (submission)","Last modified (grade)"'
    ]
    lines += [
        f'"Participant {number}","{name}",{email},"Submitted for grading",,{maximum},Yes,-,-'
        for number, name, email in people
    ]
    return "\n".join(lines) + "\n"


class Term:
    def __init__(self, folder, capsys):
        self.folder, self.out, self._capsys = folder, folder / "marks", capsys
        self.solutions = folder / "solutions"
        for name, problems in PROBLEMS.items():
            write_master(self.solutions, name, problems)

    def work(self, *answers, on=ONE):
        """The students' copy with these answers. The last does for the rest; None is blank."""
        notebook = json.loads(masters.load(self.solutions / f"{on}.ipynb").student_copy())
        places = [cell for cell in notebook["cells"] if cell["metadata"].get("nbgrader")]
        for cell, answer in zip(places, answers + answers[-1:] * len(places), strict=False):
            cell["source"] = answer or cell["source"]
        return notebook

    def put(self, name, files):
        """A zip, or more files for a folder."""
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        if path.suffix == ".zip":
            with zipfile.ZipFile(path, "w") as archive:
                for member, content in files.items():
                    raw = content if isinstance(content, bytes) else json.dumps(content)
                    archive.writestr(member, raw)
        else:
            for member, content in files.items():
                save(path, member, content)
        return path

    def file(self, text, name="class.csv"):
        return save(self.folder, name, text.encode())

    def run(self, name=None, files=None, *options, listing=None, status=0):
        """Mark a download, and give what was printed."""
        source = name and (self.folder / name if files is None else self.put(name, files))
        listed = ["--class-list", self.file(listing)] if listing else []
        returned = grade(source, self.out, *options, *listed, solutions=self.solutions)
        said = "".join(self._capsys.readouterr())
        assert returned == status, said
        return said

    def enter(self, *rows, sheet="marks"):
        book = openpyxl.load_workbook(self.out / "manual_marks.xlsx")
        page = book[sheet] if sheet in book else book.create_sheet(sheet)
        for row in rows:
            page.append(row)
        book.save(self.out / "manual_marks.xlsx")

    def settle(self, *rows):
        self.enter(*rows, sheet="files")

    def give(self, student, first, second, on=ONE):
        """Enter the marks for both problems of a set."""
        pairs = zip(PROBLEMS[on], (first, second), strict=True)
        self.enter(*([student, on[:2], problem, mark] for problem, mark in pairs))

    def table(self, name="marks.csv"):
        return marks(self.out, name)

    def column(self, column, on=ONE):
        return {row["student"]: row[column] for row in self.table() if row["set"] == on}

    def notes(self, on=ONE):
        """Each student's status, but for the answers that simply await a mark."""
        waiting = r"(; )?\w+: awaiting a mark"
        return {name: re.sub(waiting, "", text) for name, text in self.column("status", on).items()}

    def code(self, path, download=None):
        rows = self.table("files.csv")
        return next(
            r["file"] for r in rows if path in r["path"] and download in (None, r["download"])
        )

    def counted(self, on=ONE):
        """For each student, the first answer of the notebook that counts."""
        found = {}
        for row in self.table("files.csv"):
            if row["outcome"] == "counts" and row["set"] == on:
                found[row["student"]] = self._first_answer(row["file"])
        return found

    def _first_answer(self, code):
        ledger = Ledger.restore(json.loads((self.out / ".marking/ledger.json").read_bytes()))
        digest = next(entry.digest for entry in ledger.submissions if entry.code == code)
        notebook = json.loads((self.out / ".marking/submissions" / digest).read_bytes())
        return "".join(notebook["cells"][1]["source"])

    def page(self, name):
        return (self.out / name).read_text("utf-8")
