"""Checks that each relative link of the manual names an existing file and heading."""

import re
import sys
from pathlib import Path

from pages import FENCED_BLOCK, list_pages


def read_prose(page: Path) -> str:
    return FENCED_BLOCK.sub("", page.read_text())


def list_anchors(page: Path) -> set[str]:
    """Returns the anchors that GitHub derives from the headings of `page`."""
    headings = re.findall(r"^#+ (.+)$", read_prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def find_broken_links(page: Path) -> list[str]:
    prose = re.sub(r"`[^`]*`", "", read_prose(page))
    broken_links = []
    for link in re.findall(r"\]\((?!\w+:)([^)]+)\)", prose):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in list_anchors(target)):
            broken_links.append(f"{page}: broken link to {link}")
    return broken_links


if __name__ == "__main__":
    sys.exit("\n".join(link for page in list_pages() for link in find_broken_links(page)) or 0)
