"""The website's pages, as `course site` builds them."""

import json
import re
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

import pytest
from helpers import live_site
from helpers.kernel import LECTURES, ROOT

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


@pytest.fixture(params=["whole_site", "early_site"])
def site(request):
    return request.getfixturevalue(request.param)


def test_every_internal_link_leads_somewhere(site):
    pages = {p: Page(p) for p in site.rglob("*.html") if not p.is_relative_to(site / "live")}
    assert {site / "lectures" / f"{path.stem}.html" for path in LECTURES} <= set(pages)
    for path, page in pages.items():
        assert path.parent.name != "lectures" or all(" " in alt for alt in page.alts), path
        for link in map(urlsplit, page.links):
            if not link.scheme:
                target = (path.parent / unquote(link.path)).resolve() if link.path else path
                assert target.exists(), (path, link)
                if target in pages:
                    assert unquote(link.fragment) in pages[target].ids, (path, link)


def test_every_guide_is_in_the_contents(whole_site):
    guides = {f"docs/{path.stem}.html" for path in (ROOT / "docs").glob("*.md")}
    assert guides <= set(Page(whole_site / "index.html").links)


def test_every_notebook_has_a_button_that_opens_it_live(site):
    for path in [*site.glob("lectures/*.html"), *site.glob("exercises/*.html")]:
        notebook = f"{path.parent.name}/{path.stem}.ipynb"
        assert f"../live/lab/index.html?path={notebook}" in Page(path).links
        assert (site / "live" / "files" / notebook).is_file()


def test_no_solution_or_hidden_test_is_published(whole_site):
    assert not list(whole_site.rglob("*solutions*"))
    for path in whole_site.glob("exercises/*.html"):
        assert "BEGIN" not in path.read_text("utf-8")
    for master in (ROOT / "solutions").glob("*.ipynb"):
        published = whole_site / "live" / "files" / "exercises" / master.name
        secrets = re.findall(r"### BEGIN [A-Z ]+\n(.*?)### END", written_in(master), re.DOTALL)
        assert secrets or master.stem == "project"
        assert not [secret for secret in secrets if secret in written_in(published)]


def written_in(path):
    return "\n".join("".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"])


def test_a_set_that_is_not_out_leaves_no_trace(early_site):
    for folder in ("exercises", "live/files/exercises"):
        assert sorted(path.name[:2] for path in (early_site / folder).iterdir()) == ["01", "02"]
    assert "exercises/03" not in (early_site / "searchindex.js").read_text("utf-8")


def test_search_and_mathematics_work_on_a_phone_with_no_outside_request(whole_site, tmp_path):
    with live_site.serve(whole_site) as host, live_site.visitor(tmp_path) as page:
        page.set_viewport_size({"width": 390, "height": 800})
        page.goto(f"{host.url}search.html?q=Haldane")
        page.locator("#search-results a", has_text="Reparametrisation").first.wait_for()
        lectures = [f"lectures/{path.stem}" for path in LECTURES[:3]]
        for name in ("index", "docs/instructors", "docs/api", *lectures):
            page.goto(f"{host.url}{name}.html")
            if name in lectures:
                page.locator("mjx-container").first.wait_for()
                assert not page.locator("mjx-merror").count(), name
            assert page.evaluate("document.documentElement.scrollWidth") <= 390, name
        assert not page.outside


def test_a_printed_lecture_has_its_answers_and_no_furniture(whole_site, tmp_path):
    with live_site.serve(whole_site) as host, live_site.visitor(tmp_path) as page:
        page.goto(f"{host.url}lectures/{LECTURES[2].stem}.html")
        answer = page.locator("article details:not(.hide) p").first
        assert not answer.is_visible()
        page.emulate_media(media="print")
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        assert answer.is_visible()
        for furniture in (".open-live", ".sidebar-drawer", "details.hide", "footer"):
            assert (
                page.locator(furniture).count() and not page.locator(furniture).first.is_visible()
            )
        page.evaluate("dispatchEvent(new Event('afterprint'))")
        assert not answer.is_visible()
