"""The sites that the slow tests share. Each is built once, by the command itself."""

import pytest
from helpers import live_site


@pytest.fixture(scope="session")
def whole_site(tmp_path_factory):
    """The default build. Sphinx's warnings are printed, and there must be none."""
    folder = tmp_path_factory.mktemp("whole")
    assert live_site.build(folder).startswith("The site is in")
    return folder


@pytest.fixture(scope="session")
def early_site(tmp_path_factory):
    """Week 2 of a term, carrying its own Pyodide if we have been given one."""
    folder = tmp_path_factory.mktemp("early")
    carry = ["--pyodide", live_site.PYODIDE] if live_site.PYODIDE else []
    assert live_site.build(folder, "--sets", "1", "02", *carry).startswith("The site is in")
    return folder
