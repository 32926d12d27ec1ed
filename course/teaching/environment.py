"""What a hand-out installs: the package's source, and a project file that freezes its libraries."""

import json
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from course.teaching import files
from course.teaching.release import DISTRIBUTION

# A date freezes the libraries for every Python and system at once, which a list of the versions
# on one machine cannot. A test keeps these three in step with the checkout's pyproject.toml.
FROZEN_AT = "2027-01-01T00:00:00Z"
PYTHONS = ">=3.11,<3.16"  # those that had the libraries by that date
UV = "uv==0.14.0"

PROJECT = """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "{name}"
version = "{version}"
requires-python = "{pythons}"
dependencies = {dependencies}

[project.scripts]
course = "course.cli:main"

[tool.hatch.build.targets.wheel]
packages = ["course"]

[tool.hatch.build.targets.wheel.shared-data]
"course/labextensions" = "share/jupyter/labextensions"

[tool.uv]
cache-keys = [{{ file = "pyproject.toml" }}, {{ file = "course/labextensions/**/*" }}]
exclude-newer = "{frozen_at}"
"""


def package() -> dict[str, bytes]:
    """The package's source without the notebooks that it ships, and its `pyproject.toml`."""
    contents = {}
    for path in files.visible_in(files.PACKAGE):
        parts = path.relative_to(files.PACKAGE).parts
        if parts[0] != "notebooks":
            contents["/".join(["course", *parts])] = path.read_bytes()
    project = PROJECT.format(
        name=DISTRIBUTION,
        version=metadata.version(DISTRIBUTION),
        pythons=PYTHONS,
        dependencies=json.dumps(metadata.requires(DISTRIBUTION), indent=4),
        frozen_at=FROZEN_AT,
    )
    return contents | {"pyproject.toml": project.encode()}


def modules() -> list[str]:
    """The top-level modules that a student has, beside Python's own."""
    installed, waiting = set(), [DISTRIBUTION]
    while waiting:
        name = canonicalize_name(waiting.pop())
        if name not in installed:
            installed.add(name)
            waiting += _requirements(name)
    provided = [
        module
        for module, owners in metadata.packages_distributions().items()
        if installed.intersection(map(canonicalize_name, owners))
    ]
    return ["course", *provided]


def _requirements(distribution: str) -> list[str]:
    found = next(iter(metadata.distributions(name=distribution)), None)
    requirements = map(Requirement, found and found.requires or ())
    return [r.name for r in requirements if not r.marker or r.marker.evaluate({"extra": ""})]
