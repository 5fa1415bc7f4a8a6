"""Take the README's picture of the browse page, from a repository's own memory.

    python scripts/screenshot.py [--root DIR] [--memory ID] [-o docs/browse.png]

Needs the dev dependencies and chromium on PATH.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(CHECKOUT))

from projmem import ProjectMemory  # noqa: E402
from projmem.web.page import render_page  # noqa: E402
from tests.web.chromium import launched  # noqa: E402

WIDTH, HEIGHT = 1360, 900


def richness(memory: dict[str, Any]) -> tuple[bool, bool, int]:
    """The best memory to show has a graph and cited code, and fills the most parts of the page."""
    return "relationships" in memory["record"], bool(memory["anchors"]), len(memory["record"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--root", type=Path, default=CHECKOUT)
    parser.add_argument("--memory", metavar="ID", help="the memory to open; by default, the richest")
    parser.add_argument("--name", default="projmem", help="the project's name, whatever its folder is called")
    parser.add_argument("-o", "--output", type=Path, default=CHECKOUT / "docs" / "browse.png")
    options = parser.parse_args()

    with ProjectMemory(options.root) as memory:
        snapshot = memory.snapshot() | {"project": options.name}
        current = [each for each in snapshot["memories"] if each["current"]]
        if not current:
            sys.exit(f"{options.root} has no memories to show.")
        shown = memory.get(options.memory).id if options.memory else max(current, key=richness)["key"]

    with tempfile.TemporaryDirectory() as folder, launched() as browser:
        path = Path(folder, "page.html")
        path.write_bytes(render_page(snapshot).encode())
        page = browser.new_page(color_scheme="light", device_scale_factor=1.5)
        page.set_viewport_size({"width": WIDTH, "height": HEIGHT})
        page.goto(f"{path.as_uri()}#/memory/{shown}")
        if page.locator(".graph").count():
            page.wait_for_selector(".graph canvas")
            # Tall enough to show the graph whole.
            bottom = page.evaluate("document.querySelector('#memory figure').getBoundingClientRect().bottom")
            page.set_viewport_size({"width": WIDTH, "height": max(HEIGHT, int(bottom) + 8)})
        page.wait_for_timeout(500)
        page.screenshot(path=options.output)
    print(f"Wrote {options.output}, showing {shown}.")


if __name__ == "__main__":
    main()
