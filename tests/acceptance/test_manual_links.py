"""Every link in the manual leads somewhere, and the index leads to every page."""

import re

from tests.kit.pages import PAGES, ROOT, Page


def prose(path):
    return re.sub(r"^```.*?^```$", "", path.read_text(encoding="utf-8"), flags=re.M | re.S)


def links(page):
    path = ROOT / page.name
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(path)):
        yield (path.parent / target).resolve() if target else path, anchor


def anchors(path):
    headings = re.findall(r"^#+ (.*)", prose(path), re.M)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def test_every_link_leads_to_a_file_and_its_heading():
    broken = [
        f"{page.name}: {path.name}#{anchor}"
        for page in PAGES
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert not broken, "\n".join(broken)


def test_the_index_lists_every_page():
    listed = {path for path, _ in links(Page("docs/README.md"))}
    assert {ROOT / page.name for page in PAGES if "/" in page.name} - listed == {
        ROOT / "docs/README.md"
    }
