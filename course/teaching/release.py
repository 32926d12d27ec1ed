"""`course release`: the students' copies of the sets, and the files that go with them."""

from collections.abc import Iterable
from pathlib import Path

from course.teaching import belongings
from course.teaching.masters import Master

DISTRIBUTION = "bayes-course"


def choose(masters: dict[str, Master], wanted: list[str]) -> list[Master]:
    """The sets that are named in full, or by the number that their name starts with."""
    chosen = {}
    for given in wanted:
        name = Path(given).name.removesuffix(".ipynb")
        prefixes = (f"{name}_", f"{name.zfill(2)}_")
        found = [name] if name in masters else [n for n in masters if n.startswith(prefixes)]
        if len(found) != 1:
            raise ValueError(
                f"{given!r} must name one set, but matches {found}. The sets: {list(masters)}"
            )
        chosen[found[0]] = masters[found[0]]
    return list(chosen.values())


def student_files(masters: Iterable[Master]) -> dict[str, bytes]:
    """What belongs in `exercises/`, by relative path."""
    contents = {}
    for master in masters:
        contents[master.path.name] = master.student_copy()
        contents |= belongings.named_in("\n".join(master.released), master.path.parent)
    return contents


def differences(masters: list[Master], folder: Path, *, all_sets: bool) -> list[str]:
    """How a folder of exercises differs from what the masters would make."""
    contents = student_files(masters)
    stale = [
        f"{name} {'differs from' if (folder / name).exists() else 'is missing, but has'} its master"
        for name, content in contents.items()
        if not (folder / name).exists() or _lf((folder / name).read_bytes()) != _lf(content)
    ]
    extra = [p.name for p in sorted(folder.glob("*.ipynb")) if p.name not in contents and all_sets]
    return stale + [f"{name} has no master" for name in extra]


def _lf(content: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n")
