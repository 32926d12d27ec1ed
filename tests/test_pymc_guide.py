"""The guide's three models get the same answers from the course and from PyMC."""

import re

import pytest
from helpers.guides import blocks
from helpers.kernel import ROOT

pytestmark = [pytest.mark.ci, pytest.mark.filterwarnings("ignore")]

TEXT = (ROOT / "docs" / "pymc.md").read_text("utf-8")
CLAIMS = re.findall(r"^Both give .*", TEXT, re.MULTILINE)


@pytest.mark.parametrize("model", range(3), ids=["bioassay", "eight schools", "regression"])
def test_both_give_what_the_guide_says(model):
    pytest.importorskip("pymc")
    imports, *models, questions = blocks("pymc.md")
    names = {"__name__": "__main__"}
    exec(imports + models[model], names)
    ours, fit = names["ours"], names["fit"]
    assert not ours.notes and fit.sample_stats["diverging"].sum() <= 8
    for name in set(ours.labels) & set(fit.posterior):
        theirs = fit.posterior[name].values
        # Five standard errors, if the 8,000 draws are worth 1,500.
        assert theirs.mean() == pytest.approx(ours[name].mean(), abs=0.13 * ours[name].sd())
        assert theirs.std() == pytest.approx(ours[name].sd(), rel=0.15)
    claims = re.findall(r"`(\w+)` a mean of (?:about )?(-?\d+\.\d+)", CLAIMS[model])
    assert len(claims) == 2
    for name, mean in claims:
        assert name in fit.posterior
        assert float(mean) == pytest.approx(ours[name].mean(), abs=0.06 * ours[name].sd())
    if model == 2:
        exec(questions.replace("Draws(fit", "region = Draws(fit"), names)
        region = names["region"]
        assert region.intervals[0] == pytest.approx(ours["spending"].hdr(0.9).intervals[0], abs=1)
