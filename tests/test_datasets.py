"""The tables, against figures published with them."""

import pytest

from course import datasets


def test_cavendish_as_measured_and_as_he_added_it_up():
    earth = datasets.cavendish()
    assert earth.measured[2] == 4.88
    assert earth.measured.mean() == pytest.approx(5.448, abs=5e-4)  # Baily's correction
    assert earth.density.mean() == pytest.approx(5.48, abs=5e-3)  # the paper's own result
    assert (earth.measured != earth.density).sum() == 1
