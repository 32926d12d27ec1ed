"""The code in the guides."""

import re

from helpers.kernel import ROOT


def blocks(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)
