"""A program written against a release keeps working, and the docs cover what it can call."""

import re
from pathlib import Path

from projmem import ProjectMemory
from tests.compatibility.surface import commands, surface
from tests.support import CHECKOUT

RELEASED = set(Path(__file__).with_name("interface.txt").read_text("utf-8").splitlines())
PAGES = [CHECKOUT / "README.md", CHECKOUT / "CONTRIBUTING.md", *CHECKOUT.glob("docs/*.md")]
DOCS = "\n".join(page.read_text("utf-8") for page in PAGES)


def json_keys(project):
    """The keys in each command's result. Those of other results are their classes' attributes."""
    project.write("code.py", "LIMIT = 3\n")
    other = project.json("add", "The limit is three", "--anchor", "code.py::LIMIT")["id"]
    key = project.json("add", "The limit is four", "--tag", "limit")["id"]
    lines = [
        f"link {key} {other}",
        f"related {key}",
        "search three --explain --full",
        "list",
        "labels",
        "init",
    ]
    lines += [
        "labels add area:db Text",
        "categories",
        "completion zsh",
        "verify",
        "context",
        "browse -o page.html",
    ]
    for line in lines:
        result = project.json(*line.split())
        name = " ".join(line.split()[: 2 if line.startswith("labels") else 1])
        yield from (
            f"json {name} {field}"
            for item in (result if isinstance(result, list) else [result])
            for field in item
        )


def test_nothing_released_is_gone_and_everything_new_is_listed(project):
    current = {*surface(), *json_keys(project)}
    assert sorted(RELEASED - current) == [], "these were released, and must keep working"
    assert sorted(current - RELEASED) == [], "add these lines to interface.txt"


def test_every_command_and_method_is_documented():
    assert [path for path, _ in commands() if path.removeprefix("projmem ") not in DOCS] == []
    methods = [name for name in dir(ProjectMemory) if not name.startswith("_")]
    assert [name for name in methods if not re.search(rf"[`.]{name}[(`.]", DOCS)] == []


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for target, heading in re.findall(r"\]\((?!http)([\w./-]+)(?:#([\w-]+))?\)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
            if heading:
                titles = re.findall(r"^#+ (.*)", (page.parent / target).read_text("utf-8"), re.MULTILINE)
                assert heading in [
                    re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles
                ]
