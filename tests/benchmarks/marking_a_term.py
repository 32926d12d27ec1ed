"""How long one late file takes when the marks folder holds a large class's whole term.

python tests/benchmarks/marking_a_term.py [STUDENTS [SETS [FOLDER]]]

The term comes from Moodle, with a worksheet for each set, figures in the notebooks, and a hand mark
for every written answer. To build it, each set is run once and that result stands for the whole
class. The timed runs are the real command, with nothing left out.
"""

import contextlib
import io
import json
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path
from unittest import mock

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from helpers.classroom import grade
from helpers.kernel import ROOT
from helpers.term import moodle, worksheet

from course.grading import marker, workbook
from course.grading.reports.pages import Pages
from course.teaching import masters


def solved(master, text):
    notebook = json.loads(master.student_copy())
    answers = {masters.grade_id(cell): cell for cell in master.cells}
    for cell in notebook["cells"]:
        answer = answers.get(cell["id"])
        if answer and masters.role(answer) == "answer":
            cell.update(source=answer.source, outputs=answer.get("outputs", []))
        elif answer and masters.role(answer) == "written":
            cell["source"] = f"{text}: since $\\Pr(A \\mid B) = \\frac{{1}}{{2}}$, it is so. " * 5
    return json.dumps(notebook)


def build(folder, students, sets):
    results, really_mark = {}, marker.mark

    def mark_once(key, *rest):
        if key.master.name not in results:
            results[key.master.name] = really_mark(key, *rest)
        return results[key.master.name]

    rows = []
    for week, master in enumerate(sets, start=1):
        people = [(week * 10**5 + i, f"Student {i}", f"s{i}@x.example") for i in range(students)]
        listing = folder / f"week{week}.csv"
        listing.write_text(worksheet(*people), "utf-8")
        template = solved(master, "WHO")
        with zipfile.ZipFile(folder / "download.zip", "w") as archive:
            for number, name, _ in people[1:]:  # the first is always late
                archive.writestr(moodle(name, number), template.replace("WHO", name))
        with (
            mock.patch.multiple(marker, mark=mark_once, prove=mock.Mock()),
            mock.patch.object(Pages, "is_due", lambda *_: False),  # drawn once, at the end
        ):
            assert grade(folder / "download.zip", folder / "marks", "--class-list", listing) == 0
        written = [problem.id for problem in master.problems if problem.kind != "test"]
        rows += [[p[1], master.name, w, 1, None, "Fair."] for p in people[1:] for w in written]
    workbook.create(folder / "marks" / workbook.NAME, {"marks": rows, "files": []})
    assert grade(None, folder / "marks") == 0


def timed(*arguments):
    start, command = time.perf_counter(), [sys.executable, "-m", "course", "grade", *arguments]
    subprocess.run(command, cwd=ROOT, capture_output=True, check=True)
    return time.perf_counter() - start


def main(students=1000, count=10, keep=None):
    sets = list(masters.load_all(ROOT / "solutions").values())[: int(count)]
    with tempfile.TemporaryDirectory() as name:
        folder, unseen = Path(keep or name), io.StringIO()
        folder.mkdir(exist_ok=True)
        with contextlib.redirect_stdout(unseen), contextlib.redirect_stderr(unseen):
            build(folder, int(students), sets)
        with zipfile.ZipFile(folder / "late.zip", "w") as archive:
            archive.writestr(moodle("Student 0", 10**5), solved(sets[0], "Late"))
        alone = timed(folder / "late.zip", "--out", folder / "empty")
        late = timed(folder / "late.zip", "--out", folder / "marks")
        again = timed("--out", folder / "marks")
        size = (folder / "marks/.marking/ledger.json").stat().st_size
    print(f"{students} students and {count} sets, in a ledger of {size / 1e6:.0f} MB")
    print(f"one late file: {late:.1f} s, against {alone:.1f} s into an empty folder")
    print(f"a run with nothing new: {again:.1f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
