"""The code in the guide to explorers does what it says."""

from helpers.guides import blocks

from course.display.explorer.explorer import Explorer


def test_the_guide_to_explorers():
    exec("\n".join(blocks("explorers.md")), {"__name__": "__main__"})
    coin = Explorer.on_show[-1]
    coin.set(trials=9)
    assert coin.readout == f"mean {4 / 11:.3f}"
    coin.close()
