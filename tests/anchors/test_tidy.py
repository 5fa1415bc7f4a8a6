"""`projmem tidy`."""

import os

import pytest

from projmem import ProjectMemory
from projmem.curation import expiry
from tests.support import ids


@pytest.fixture
def untidy(project, memory, auth):
    memory.remember("Three tries are allowed", id="changed", anchors="src/auth.py::RETRIES")
    memory.remember("Leaving is audited", id="missing", anchors="src/auth.py::logout")
    memory.remember("The pool size is 20", id="older", created_at="yesterday")
    memory.remember("The pool size is 200", id="contradiction")
    memory.remember("Seed the database after every reset", id="duplicate", importance=9)
    memory.remember("Seed the database after every reset.", id="repeat")
    memory.remember("Deploys are frozen", id="expired", expires_at="2020-01-01")
    memory.remember("Logs go to the collector", id="unconfirmed", created_at="2020-01-01")
    project.write(".project-memory/config.yaml", "tidy:\n  confirm_after_days: 180\n")
    project.commit()
    memory.update("contradiction", tags="database")
    project.git("commit", "-qam", "Tag it", "--author", "clone-b <b@example.invalid>")
    auth("= 3", "= 9")
    auth("def logout(session)", "def leave(user)")


def test_each_kind_is_listed_with_its_author_and_settled_by_its_command(project, untidy):
    before = project.memory_files()
    items = project.json("tidy")
    kinds = ["missing", "changed", "contradiction", "duplicate", "expired", "unconfirmed"]
    assert ids(items) == [item["kind"] for item in items] == kinds
    assert [item["author"] for item in items] == ["tester"] * 2 + ["clone-b"] + ["tester"] * 3
    assert "projmem forget missing" in project.run("tidy").stdout
    assert project.memory_files() == before
    for item in items:
        project.json(*item["command"].split()[1:])
    assert project.run("tidy").stdout == "Nothing needs a decision.\n"


def test_apply_merges_and_archives_and_clears_only_old_session_notes(project, memory, untidy):
    with ProjectMemory(project.root, session="over") as over, ProjectMemory(project.root, session="on") as on:
        old = over.remember("Tried the flag", scope="session", expires_at="2020-01-01")
        new = on.remember("Trying the other flag", scope="session")
    assert old.id in ids(memory.tidy())
    assert old.path.exists()
    before = project.memory_files()
    assert ids(item for item in memory.tidy(apply=True) if item.settled) == ["duplicate", "expired", old.id]
    assert (project.store / "archive/expired.json").exists()
    assert len(project.memory_files()) == len(before)
    assert not old.path.parent.parent.exists()
    assert new.path.exists()


def test_a_similar_pair_is_listed_until_it_is_linked(memory):
    memory.remember("Copy the data from primary to replica", id="old", created_at="yesterday")
    memory.remember("Copy the data from replica to primary", id="new")
    assert [(item.kind, item.command) for item in memory.tidy()] == [("similar", "projmem consolidate new")]
    memory.update("new", related="old")
    assert memory.tidy() == []


def test_a_memory_that_was_extended_meanwhile_is_not_archived(project, memory, monkeypatch):
    project.put("frozen", "Deploys are frozen", expires_at="2020-01-01T00:00:00Z")
    listed = expiry.expired_entries

    def then_extended(store):
        entries = listed(store)
        project.put("frozen", "Deploys are frozen", expires_at="2999-01-01T00:00:00Z")
        return entries

    monkeypatch.setattr(expiry, "expired_entries", then_extended)
    assert memory.tidy(apply=True) == []
    assert ids(memory.list()) == ["frozen"]


def test_one_memory_that_cannot_be_archived_does_not_stop_the_rest(project, memory):
    for name in ("a", "b"):
        path = project.put(name, f"Freeze {name}", expires_at="2020-01-01T00:00:00Z")
    project.write(".project-memory/archive/a.json", path.read_text().replace('"b"', '"a"'))
    assert [(item.id, item.settled) for item in memory.tidy(apply=True)] == [("a", False), ("b", True)]


def test_two_memories_that_supersede_each_other_are_listed_and_settled(project):
    for name, other, text in (("aa", "bb", "Seed after a reset"), ("bb", "aa", "Logs go to the collector")):
        links = {"supersedes": [other], "superseded_by": [other]}
        project.put(name, text, status="superseded", relationships=links)
    items = project.json("tidy")
    assert [(item["id"], item["kind"]) for item in items] == [("aa", "supersession"), ("bb", "supersession")]
    project.json(*items[0]["command"].split()[1:])
    assert (project.json("tidy"), ids(project.json("list"))) == ([], ["aa"])


def test_age_is_a_reason_only_when_the_team_sets_one(project, memory):
    memory.remember("Logs go to the collector", created_at="2020-01-01")
    assert memory.tidy() == []
    project.write(".project-memory/config.yaml", "tidy:\n  confirm_after_days: 180\n")
    assert [(item.kind, item.author) for item in memory.tidy()] == [("unconfirmed", None)]
    project.write(".project-memory/config.yaml", "tidy:\n  confirm_after_days: 36500\n")
    assert memory.tidy() == []


def test_of_two_contradictions_from_one_second_the_later_file_is_the_newer(memory, project):
    for written, (key, size) in enumerate((("z-old", 20), ("a-new", 200)), 1):
        path = project.put(key, f"The pool size is {size}", created_at="2026-01-01T00:00:00Z")
        os.utime(path, (written, written))
    assert [(each.id, each.other_id) for each in memory.consolidate().contradictions] == [("a-new", "z-old")]
