"""Whole conversations, through the files that setup writes."""

import json

import pytest

from tests.agents.clients import Claude, Codex, Copilot, Cursor, Gemini, VSCode, call, connect, given_ids

ERROR = 'psycopg.errors.UndefinedTable: relation "accounts" does not exist\nLINE 1: INSERT INTO accounts'
LESSON = {
    "description": "The seed script needs the migrations to have run.",
    "triggers": ['relation "accounts" does not exist'],
    "solution_pattern": ["Run make migrate first."],
}


def fill_the_wake_layer(memory):
    memory.remember_many(
        {"description": f"House rule {n}: reviews of module {n} need a second reader.", "importance": 8}
        for n in range(40)
    )


@pytest.mark.parametrize("client", [Claude, Codex, Gemini, Cursor, VSCode, Copilot])
def test_a_whole_conversation_gets_each_memory_once_when_it_matters(client, project, memory):
    fill_the_wake_layer(memory)
    project.write(".project-memory/config.yaml", "identity: A web shop.\n")
    project.write("src/auth.py", "pass\n")
    project.write("src/pay/card.py", "pass\n")
    memory.remember("Use pnpm, never npm.", type="correction", id="pnpm")
    memory.remember("Invoice totals are rounded half to even.", id="rounding")
    memory.remember("Tokens are refreshed under a lock.", files="src/auth.py", id="tokens")
    memory.remember("Card numbers are never logged.", files="src/pay/**", id="cards")
    memory.remember(LESSON, id="seed")
    memory.connect_agent(client.name)
    project.commit()
    agent = client(project)

    woken = agent.start()
    assert "A web shop." in woken
    assert given_ids(woken)[0] == "pnpm"
    assert agent.prompt("thanks, that worked") + agent.run("ls", "src", 0) == ""
    assert given_ids(agent.prompt("how are invoice totals rounded?")) == ["rounding"]
    assert given_ids(agent.read("src/auth.py")) == ["tokens"]
    assert agent.edit("src/auth.py") == ""
    assert given_ids(agent.edit("src/pay/card.py")) == ["cards"]
    assert agent.run("make lint", "error: unused import", 1) == ""
    failed = agent.run("make seed", ERROR, 2)
    assert given_ids(failed) == ["seed"]
    assert "Run make migrate first." in failed
    assert agent.run("make seed", ERROR, 2) == ""

    assert agent.compact() + agent.run("ls", "src", 0) + agent.prompt("go on") == woken
    assert given_ids(agent.read("src/auth.py")) == ["tokens"]
    assert given_ids(client(project, "conversation-2").read("src/auth.py")) == ["tokens"]
    assert project.status() == ""


@pytest.mark.anyio
async def test_a_lesson_saved_over_mcp_reaches_another_clone_when_its_error_recurs(
    project, memory, tmp_path, real_model
):
    fill_the_wake_layer(memory)
    project.json("setup", "claude")
    project.commit()
    teammate = project.clone(tmp_path / "clone-b")
    agent = Claude(teammate)
    agent.start()
    assert agent.run("make seed", ERROR, 2) == ""

    server = json.loads((project.root / ".mcp.json").read_text())["mcpServers"]["projmem"]
    async with connect(project.root, server["command"], *server["args"]) as client:
        saved = await call(client, "create_memory", memory=LESSON)
    project.commit()
    teammate.git("pull", "-q")

    assert given_ids(agent.run("make seed", ERROR, 2)) == [saved["id"]]
    assert teammate.status() == ""


@pytest.mark.anyio
async def test_files_touched_in_the_conversation_are_offered_as_scope(project, memory):
    memory.connect_agent("claude")
    for name in ("old.py", "edited.py", "read.py"):
        project.write(name, "pass\n")
    Claude(project, "earlier").edit("old.py")
    agent = Claude(project)
    agent.edit("edited.py")
    agent.read("read.py")
    agent.read("../outside.py")
    async with connect(project.root) as client:
        saved = await call(client, "create_memory", memory={"description": "One lesson."})
        placed = await call(client, "create_memory", memory={"description": "Two.", "files": ["old.py"]})
    assert saved["suggested_files"] == ["edited.py", "read.py"]
    assert memory.get(saved["id"]).scope == {}
    assert "suggested_files" not in placed
