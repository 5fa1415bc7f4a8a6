"""Importing a file again keeps what was done to its memories in the store."""

import json

import pytest

RULES = "# Rules\n\n## Build\n\nRun make first.\n\n## Style\n\nIndent with tabs.\n"


def imported(project, memory, text, name="AGENTS.md", **options):
    return memory.import_memories(project.write(name, text), **({"update_existing": True} | options))


@pytest.fixture
def build(project, memory):
    """The id of a section's memory that was edited after its import."""
    memory_id = imported(project, memory, RULES).entries[0].id
    memory.update(memory_id, description="Run make -j1", facts=["It needs the VPN"], pitfalls=["Not as root"])
    return memory_id


def said(memory, memory_id):
    found = memory.get(memory_id)
    return found.description, found.remembered_facts, found.pitfalls


def test_an_unchanged_section_is_left_alone(project, memory, build):
    before = memory.get(build).to_dict()
    text = RULES.replace("tabs", "spaces")
    skipped = imported(project, memory, text, update_existing=False, skip_duplicates=True)
    assert ["another version" in entry.reason for entry in skipped.entries] == [False, True]
    assert [entry.action for entry in imported(project, memory, text).entries] == ["skipped", "updated"]
    assert memory.get(build).to_dict() == before


@pytest.mark.parametrize(
    "text",
    [
        RULES.replace("# Rules", "# House rules"),
        RULES.replace("## Build", "## Build\n\nFetch the toolchain.\n\n## Build"),
        f"---\ntags: [ci]\n---\n{RULES}",
    ],
    ids=["title", "repeated heading", "front matter"],
)
def test_an_edit_around_a_section_keeps_its_text(project, memory, build, text):
    before = said(memory, build)
    imported(project, memory, text)
    assert said(memory, build) == before
    assert imported(project, memory, text).imported == 0


def test_front_matter_is_applied_only_when_it_changes(project, memory):
    text = f"---\nglobs: src/*.c\n---\n{RULES}"
    build = imported(project, memory, text).entries[0].id
    memory.update(build, tags=["mine"])
    assert imported(project, memory, text).imported == 0
    imported(project, memory, text.replace("*.c", "*.rs"))
    assert memory.get(build).to_dict()["scope"]["files"] == ["src/*.rs"]


def test_a_confirmed_memory_stays_as_it_is(project, memory, build):
    text = RULES.replace("make", "ninja")
    project.write("AGENTS.md", text)
    memory.confirm(build)
    assert imported(project, memory, text).imported == 0


def test_an_unchanged_note_gains_a_link_to_a_new_one(project, memory):
    first = imported(project, memory, "See [b](b.md) before a release.", "notes/a.md").entries[0].id
    memory.update(first, facts=["Added here"])
    project.write("notes/b.md", "Tag the commit.")
    memory.import_memories(project.root / "notes", update_existing=True)
    found = memory.get(first)
    assert (found.remembered_facts, len(found.relationships["related"])) == (["Added here"], 1)


def test_a_changed_section_keeps_pitfalls_and_names_the_text_it_drops(project, memory, build):
    text = RULES.replace("make", "ninja")
    project.write("AGENTS.md", text)
    preview = project.run("import", "AGENTS.md", "--update-existing", "--dry-run")
    assert f"{build} would no longer say: Run make -j1 | It needs the VPN" in preview.stderr
    assert imported(project, memory, text).entries[0].dropped == ("Run make -j1", "It needs the VPN")
    assert said(memory, build) == ("Build: Run ninja first.", [], ["Not as root"])


def without_fingerprints(project, memory_id):
    path = next(project.root.glob(f".project-memory/*/{memory_id}.json"))
    record = json.loads(path.read_text())
    del record["imported_from"]
    path.write_text(json.dumps(record))


def test_a_memory_with_no_fingerprint_is_replaced(project, memory, build):
    without_fingerprints(project, build)
    assert "Not as root" in imported(project, memory, RULES).entries[0].dropped
    assert said(memory, build) == ("Build: Run make first.", [], [])


NEW_RULE = RULES.replace("Run make first.", "Only the release workflow compiles, after two approvals.")


@pytest.mark.parametrize("how", ["forgotten", "superseded", "wrong", "expired"])
def test_a_new_rule_under_the_heading_of_a_hidden_one_is_a_new_memory(project, memory, how):
    old = imported(project, memory, RULES).entries[0].id
    if how == "forgotten":
        memory.forget(old)
    elif how == "superseded":
        memory.remember("Use ninja", supersedes=[old])
    else:
        memory.update(old, **({"status": how} if how == "wrong" else {"expires_at": "2020-01-01"}))
    before = project.memory_files()
    new = imported(project, memory, NEW_RULE).entries[0]
    assert new.action == "imported"
    assert new.id in [entry.id for entry in memory.list()]
    assert imported(project, memory, NEW_RULE).imported == 0
    edited = imported(project, memory, NEW_RULE.replace("two", "three")).entries[0]
    assert (edited.action, edited.id) == ("updated", new.id)
    assert before.items() <= project.memory_files().items()


def test_a_forgotten_rule_stays_forgotten_however_it_was_reworded(project, memory):
    old = imported(project, memory, RULES).entries[0].id
    memory.update(old, description="Nothing in common")
    memory.forget(old)
    assert imported(project, memory, RULES).imported == 0


@pytest.mark.parametrize("has_fingerprint", [True, False])
def test_another_version_of_a_forgotten_rule_is_reported_and_overwrites_nothing(
    project, memory, has_fingerprint
):
    old = imported(project, memory, RULES).entries[0].id
    memory.forget(old)
    if not has_fingerprint:
        without_fingerprints(project, old)
    before = project.memory_files()
    project.write("AGENTS.md", RULES.replace("first", "first, always") if has_fingerprint else NEW_RULE)
    assert f"projmem restore {old}" in project.run("import", "AGENTS.md", "--update-existing").stderr
    assert project.memory_files() == before
