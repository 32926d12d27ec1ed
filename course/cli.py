"""The `course` command."""

import argparse
import io
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from course.grading import command as grading
from course.teaching import adding, files
from course.teaching.site import command as site


def main(argv: list[str] | None = None) -> int:
    """Run one command, and give the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows pipe cannot encode every name
        sys.stdout.reconfigure(errors="backslashreplace")
    argv = sys.argv[1:] if argv is None else argv
    ours = argv.index("--") if "--" in argv else len(argv)
    parser = _parser()
    options, unknown = parser.parse_known_args(argv[:ours])
    options.extra = unknown + argv[ours + 1 :]
    if options.extra and options.run is not _lab:
        parser.error(f"unrecognised arguments: {' '.join(options.extra)}")
    try:
        return options.run(options)
    except (ValueError, OSError) as error:
        print(f"course {options.command}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="course", description="A course in Bayesian estimation.")
    commands = parser.add_subparsers(dest="command", required=True)

    lab = commands.add_parser(
        "lab",
        help="open the lectures in JupyterLab",
        epilog="Other options, such as --no-browser, are passed on to JupyterLab.",
    )
    lab.add_argument(
        "folder",
        nargs="?",
        type=Path,
        metavar="DIR",
        help="where to keep your copy (default: the checkout, or ~/bayes-course-notebooks)",
    )
    lab.add_argument("--port", type=int, help="the port to try first")
    lab.set_defaults(run=_lab)

    refresh = commands.add_parser("refresh", help="run notebooks and store their outputs")
    refresh.add_argument(
        "paths", nargs="*", type=Path, metavar="PATH", help="notebooks or folders (default: all)"
    )
    refresh.set_defaults(run=_refresh)

    release = commands.add_parser("release", help="make the students' copies of exercise sets")
    release.add_argument("sets", nargs="*", metavar="SET", help="names or numbers (default: all)")
    where = release.add_mutually_exclusive_group()
    where.add_argument("--check", action="store_true", help="fail if exercises/ is out of date")
    where.add_argument("--to", type=Path, metavar="DIR", help="make a hand-out: a folder or a .zip")
    release.add_argument(
        "--solutions", type=Path, metavar="DIR", help="the masters (default: solutions/)"
    )
    release.set_defaults(run=_release)

    grading.add_to(commands)
    adding.add_to(commands)
    site.add_to(commands)
    return parser


def _lab(options: argparse.Namespace) -> int:
    from course.teaching.lab import lab

    port = [] if options.port is None else [f"--port={options.port}"]
    lab(options.folder, port + options.extra)
    return 0


def _refresh(options: argparse.Namespace) -> int:
    from course.teaching.refresh import refresh

    root = files.checkout() or Path()
    folders = [root / name for name in ("lectures", "solutions") if (root / name).is_dir()]
    paths = files.notebooks_in(*(options.paths or folders))
    if not paths:
        raise ValueError("found no notebooks; name a notebook or a folder")
    failed = False
    with ProcessPoolExecutor(min(len(paths), files.cores())) as pool:
        for path, job in [(path, pool.submit(refresh, path)) for path in paths]:
            try:
                print(f"{path.name}: {'updated' if job.result() else 'unchanged'}", flush=True)
            except ValueError as error:
                print(error, file=sys.stderr)
                failed = True
    return int(failed)


def _release(options: argparse.Namespace) -> int:
    from course.teaching import copies, masters, release
    from course.teaching.hand_out import hand_out
    from course.teaching.proof import prove

    folder = files.solutions(options.solutions)
    sets = masters.load_all(folder)
    chosen = release.choose(sets, options.sets) or list(sets.values())
    if options.to and not options.sets:
        raise ValueError(
            f"name the sets to hand out, as in: course release 01 02 --to {options.to}"
        )
    exercises = folder.resolve().parent / "exercises"
    if folder.resolve() == exercises:
        raise ValueError("the masters cannot be kept in exercises/, where the students' copies go")
    if options.to:
        messages = hand_out(chosen, options.to)
    elif options.check:
        if stale := release.differences(chosen, exercises, all_sets=not options.sets):
            raise ValueError(f"in {exercises}, {'; '.join(stale)}. Run: course release")
        messages = []
    else:
        changed = [m for m in chosen if release.differences([m], exercises, all_sets=False)]
        prove(chosen if options.sets else changed)
        messages = copies.sync(release.student_files(chosen), exercises)
    print("\n".join(messages) or "Everything is up to date.")
    return 0
