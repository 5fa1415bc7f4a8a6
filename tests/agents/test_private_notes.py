"""Private notes in a repository that has no store."""

import json

import pytest

from projmem import NoStoreError, ProjectMemory
from tests.agents.clients import call, connect, given_ids, refusal
from tests.agents.test_hooks import hook
from tests.support import Project, ids


@pytest.fixture
def bare(tmp_path):
    project = Project(tmp_path / "bare")
    project.write("src/build.py", "def build():\n    return 1\n")
    project.git("init", "-q")
    project.commit()
    return project


def error_of(project, *args):
    done = project.run("--json", *args)
    assert done.returncode == 1, done.stdout
    return json.loads(done.stderr)


def test_a_note_is_saved_found_and_changed_and_leaves_the_work_tree_alone(bare):
    note = ("add", "The walrus build is slow", "--scope", "local", "--anchor", "build.py::build")
    saved = bare.json(*note, cwd=bare.root / "src")["id"]
    (hit,) = bare.json("search", "walrus")
    assert (hit["id"], hit["files"], hit["freshness"]) == (saved, ["src/build.py"], "fresh")
    assert ids(bare.json("list")) == [saved]
    bare.json("update", saved, "--importance", "9")
    assert bare.json("get", saved)["importance"] == 9
    assert given_ids(hook(bare, {"hook_event_name": "SessionStart"})) == [saved]
    assert bare.git("status", "--porcelain", "--ignored").stdout == "" and not bare.store.exists()


def test_what_needs_the_teams_store_still_asks_for_init(bare):
    saved = bare.json("add", "A note of my own", "--scope", "local")["id"]
    for command in (("add", "For the team"), ("promote", saved), ("check",), ("index",), ("tidy",)):
        error = error_of(bare, *command)
        assert error["error"] == "NO_STORE" and "projmem init" in error["hint"]
    with pytest.raises(NoStoreError):
        ProjectMemory(bare.root)
    bare.json("init")
    assert bare.json("promote", saved)["store"] == "project"


def test_with_no_notes_nothing_opens_and_nothing_is_written(bare, tmp_path):
    assert error_of(bare, "search", "walrus")["error"] == "NO_STORE"
    assert hook(bare, {"hook_event_name": "SessionStart"}) == ""
    assert not (bare.root / ".git/projmem").exists()
    assert error_of(Project(tmp_path), "add", "Outside git", "--scope", "local")["error"] == "NO_STORE"


@pytest.mark.anyio
async def test_an_agent_keeps_private_notes_over_mcp(bare):
    note = {"description": "The walrus build is slow."}
    async with connect(bare.root) as client:
        saved = await call(client, "create_memory", memory=note, scope="local")
        assert ids(await call(client, "search_memories", text_query="walrus")) == [saved["id"]]
        assert (await refusal(client, "create_memory", memory=note))["error"] == "NO_STORE"
    assert bare.git("status", "--porcelain", "--ignored").stdout == ""
