import pytest

from course.display.explorer.explorer import Explorer


@pytest.fixture(autouse=True)
def close_explorers():
    yield
    for explorer in list(Explorer.on_show):
        explorer.close()
