"""The shape of the package: imports run one way, and what is public explains itself."""

import ast
import graphlib
import importlib
import inspect
import subprocess
import sys

import pytest
from helpers.kernel import ROOT

import course

PUBLIC_MODULES = ["likelihood", "transforms", "proposals", "diagnostics", "plot", "datasets"]
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "course").rglob("*.py")
}


def imports(module):
    """Every module that one of ours imports, anywhere in its file."""
    found = set()
    for node in ast.walk(ast.parse(SOURCES[module].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
            found |= {name if name in SOURCES else node.module for name in names}
    return found - {module}


def test_no_import_circle():
    graph = {module: imports(module) & set(SOURCES) for module in SOURCES}
    assert "course.support.checks" in graph["course.inference.model"]
    graphlib.TopologicalSorter(graph).prepare()  # its error lists the circle


@pytest.mark.parametrize(
    ("layer", "may_use"),
    [
        ("support", []),
        ("probability.numerics", ["support"]),
        ("probability", ["support"]),
        ("inference", ["support", "probability"]),
        ("datasets", ["support"]),
        ("display", ["support", "probability", "inference"]),
        ("teaching", ["support"]),
        ("grading", ["support", "teaching"]),
    ],
)
def test_imports_run_one_way(layer, may_use):
    allowed = tuple(f"course.{name}." for name in [layer, *may_use])
    for module in SOURCES:
        if f"{module}.".startswith(allowed[0]):
            used = imports(module) & set(SOURCES) - {"course"}
            assert [name for name in used if not f"{name}.".startswith(allowed)] == [], module


def test_importing_the_package_loads_no_drawing_jupyter_or_pandas():
    code = "import course, sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "scipy" in loaded.split()
    assert not {"matplotlib", "IPython", "ipywidgets", "pandas", "pip"} & set(loaded.split())


def public_names():
    for name in course.__all__:
        if name in PUBLIC_MODULES:
            module = getattr(course, name)
            yield from ((f"{name}.{inner}", getattr(module, inner)) for inner in module.__all__)
        else:
            yield name, getattr(course, name)


def test_every_public_function_and_class_has_an_example():
    lacking = [
        name
        for name, thing in public_names()
        if (inspect.isfunction(thing) or inspect.isclass(thing))
        and ">>>" not in (thing.__doc__ or "")
    ]
    assert lacking == []


@pytest.mark.parametrize("name", PUBLIC_MODULES)
def test_a_public_module_offers_only_its_own_names(name):
    module = importlib.import_module(getattr(course, name).__name__)
    assert module.__all__ and not {"np", "checks", "math"} & set(module.__all__)
