"""The sources' worked examples, computed independently to 12 digits with mpmath and sympy."""

import json
from pathlib import Path

from numpy.testing import assert_allclose

VALUES = json.loads(Path(__file__).with_name("reference_values.json").read_text("utf-8"))


def inputs(name):
    return VALUES[name]["inputs"]


def agrees(name, found, rtol=1e-9):
    """Compare with a reference value, or with the named parts of one."""
    exact = VALUES[name]["exact"]
    for key, value in found.items() if isinstance(found, dict) else [(None, found)]:
        expected = exact if key is None else exact[key]
        assert_allclose(value, expected, rtol=rtol, atol=1e-12, err_msg=f"{name} {key}")


def limits(answer):
    return {
        "median": answer.median(),
        "lower95": answer.lower_limit(0.95).intervals[0][0],
        "upper95": answer.upper_limit(0.95).intervals[0][1],
        "central95": answer.equal_tailed(0.95).intervals[0],
    }
