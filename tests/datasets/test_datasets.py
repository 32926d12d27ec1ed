"""The shipped tables, against totals that their publications give."""

import pandas as pd
import pytest

from course import datasets


@pytest.mark.parametrize(
    ("name", "rows", "totals"),
    [
        ("berkeley", 12, {"applied": 4526, "admitted": 1198 + 557}),
        ("doctors", 10, {"deaths": 630 + 101, "person_years": 142_247 + 39_220}),
        ("insulation", 56, {"insulated": 30}),
        ("rat_tumours", 71, {"tumours": 267, "rats": 1739}),
        ("reed_frogs", 48, {"tadpoles": 16 * (10 + 25 + 35), "predators": 24}),
        ("remission", 42, {"weeks": 359 + 182, "relapsed": 9 + 21}),
        ("streptomycin", 2, {"patients": 52 + 55, "deaths": 14 + 4}),
    ],
)
def test_a_table_has_its_published_totals(name, rows, totals):
    frame = pd.DataFrame(dict(getattr(datasets, name)()))
    assert len(frame) == rows
    assert {column: frame[column].sum() for column in totals} == totals


@pytest.mark.parametrize("name", sorted(set(datasets.__all__) - {"Dataset"}))
def test_a_table_shows_its_source_and_not_its_example(name):
    shown = repr(getattr(datasets, name)())
    assert ">>>" not in shown and ("(1" in shown or "(2" in shown or "edition" in shown)
