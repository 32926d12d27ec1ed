"""The website, as CI has built it in build/site."""

import re
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

import pytest
from helpers import browser
from helpers.kernel import LECTURES, ROOT

SITE = ROOT / "build" / "site"
pytestmark = pytest.mark.ci


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.links, self.ids, self.alts = [], {""}, []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        found = dict(attributes)
        self.links += [found[name] for name in ("href", "src") if found.get(name)]
        self.ids.add(found.get("id"))
        self.alts += [found.get("alt", "")] * (tag == "img")


def test_every_internal_link_leads_somewhere():
    pages = {path: Page(path) for path in SITE.rglob("*.html")}
    assert {SITE / "lectures" / f"{path.stem}.html" for path in LECTURES} <= set(pages)
    for path, page in pages.items():
        assert path.parent.name != "lectures" or all(" " in alt for alt in page.alts), path
        for link in map(urlsplit, page.links):
            if not link.scheme:
                target = (path.parent / unquote(link.path)).resolve() if link.path else path
                assert target.exists(), (path, link)
                assert target not in pages or unquote(link.fragment) in pages[target].ids, (
                    path,
                    link,
                )


def test_no_solution_is_published():
    assert not list(SITE.rglob("*solutions*"))
    for path in SITE.glob("exercises/*.html"):
        text = path.read_text("utf-8")
        assert "YOUR CODE HERE" in text and "BEGIN" not in text


def test_search_works_and_pages_fit_a_phone():
    with browser.chromium(width=390, height=800) as page:
        page.route(re.compile("^http"), lambda route: route.abort())
        page.goto(f"{(SITE / 'search.html').as_uri()}?q=Haldane")
        page.locator("#search-results a", has_text="Reparametrisation").first.wait_for()
        for name in (
            "index",
            "docs/instructors",
            "docs/api",
            *(f"lectures/{path.stem}" for path in LECTURES[:3]),
        ):
            page.goto((SITE / f"{name}.html").as_uri())
            assert page.evaluate("document.documentElement.scrollWidth") <= 390, name
