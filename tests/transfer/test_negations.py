"""An item of a list of what not to do never reads as an instruction."""

import pytest

from tests.transfer.inputs import put

ITEMS = "- Push straight to main.\n- Mock the clock.\n"


def imported(project, memory, text, name="AGENTS.md"):
    return memory.get(memory.import_memories(project.write(name, text)).entries[-1].id)


@pytest.mark.parametrize(
    ("above", "words"),
    [
        ("## Never do any of these", "Never do any of these"),
        ("## ❌ Don’ts", "❌ Don’ts"),
        ("## What NOT to do", "What NOT to do"),
        ("## Things to avoid\n\nEach has broken a release.", "Things to avoid"),
        ("# Anti-patterns\n\n## Habits", "Anti-patterns > Habits"),
        ("## Habits\n\n**Don't**", "Don't"),
        ("## Habits\n\nWork in small steps. You must **never**:", "You must never"),
        ("## Habits\n\nDo not, on a release day:", "Do not, on a release day"),
        ("## Habits\n\n### Forbidden", "Forbidden"),
    ],
)
@pytest.mark.parametrize("name", ["AGENTS.md", "notes/habits.md"])
def test_each_item_keeps_its_negation(project, memory, above, words, name):
    found = imported(project, memory, f"{above}\n\n{ITEMS}", name)
    assert found.remembered_facts[-1] == f"- {words}: Mock the clock."
    if "Push straight" in found.description:
        assert words.partition(" > ")[0] in found.description.replace("*", "")


@pytest.mark.parametrize(
    "above",
    [
        "## Do's and don'ts",
        "## Avoid default exports",
        "## Don't forget",
        "Two limits that do not apply to small teams:",
        "## Check first; never guess",
        "Never trust a summary alone:",
        "## Anti-patterns\n\n### Do this instead",
        "## Never\n\n- Guess.\n\nInstead:",
        "## Don't\n\n- Guess.\n\n## Habits",
        "## Habits\n\nNever:\n\n- Guess.\n\nOn a release day:",
        "## Habits\n\nIf tests do not pass:",
    ],
)
def test_other_lists_stay_as_they_are(project, memory, above):
    found = imported(project, memory, f"{above}\n\n{ITEMS}", "notes/habits.md")
    assert found.remembered_facts[-1] == "- Mock the clock."


def test_an_item_is_not_negated_twice(project, memory):
    found = imported(project, memory, f"## What not to do\n\n{ITEMS}- Do not guess.\n")
    assert found.remembered_facts[-1] == "- Do not guess."


@pytest.mark.parametrize(
    ("name", "opening"),
    [
        ("docs/adr/0001-a.md", "# 1. Habits\n\n## Decision\n\nWork in small steps."),
        (".cursor/rules/a.mdc", f"# Rules\n\n## Long\n\n{'Some words. ' * 200}\n\n## Habits"),
        (".cursor/rules/a.mdc", "---\ndescription: Habits\n---"),
    ],
    ids=["adr", "joined sections", "summary"],
)
def test_every_way_of_reading_markdown_keeps_it(project, memory, name, opening):
    found = imported(project, memory, f"{opening}\n\n### Never\n\n{ITEMS}", name)
    assert found.remembered_facts[-1] == "- Never: Mock the clock."
    assert "Push" not in found.description or "Never" in found.description


def test_a_list_stored_without_negations_is_still_a_duplicate(memory, tmp_path):
    old = memory.remember(
        "Never: Push straight to main.", facts=["- Mock the clock."], source="agents-md:.../AGENTS.md#Never"
    )
    report = memory.import_memories(put(tmp_path, "AGENTS.md", f"## Never\n\n{ITEMS}"), update_existing=True)
    assert [(entry.action, entry.id, entry.dropped) for entry in report.entries] == [("updated", old.id, ())]
