"""One launcher and one key for all the tests of running, since each takes seconds to make."""

import pytest
from helpers.classroom import CONFINED, MASTER

from course.grading.running.kernels import Launcher, Limits
from course.grading.running.keys import prepare


@pytest.fixture(scope="session")
def launcher(tmp_path_factory):
    return Launcher(Limits(seconds=20, confined=CONFINED), [], tmp_path_factory.mktemp("kernels"))


@pytest.fixture(scope="session")
def key(launcher):
    return prepare(MASTER, launcher)
