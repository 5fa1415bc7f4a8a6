"""The memory made of a command draft is about the wrong command, and never about its correction."""

import pytest

from projmem.model.command_patterns import matching_patterns
from tests.agents.talk import Talk


@pytest.mark.parametrize(
    ("failed", "output", "right"),
    [
        ("tox -q", "sh: tox: command not found", ["uv run tox -q", "python3 -m tox", ".venv/bin/tox"]),
        ("ruby a.rb", "ruby: command not found", ["/opt/ruby/bin/ruby a.rb", "bundle exec ruby b.rb"]),
        ("tox", "tox: command not found", ["source env/bin/activate && tox", ". env/bin/activate; tox -q"]),
        ("bin/tox -q", "bin/tox: not found", [".venv/bin/tox -q"]),
        ("npm ci", "npm error unable to resolve the tree", ["npm ci --legacy-peer-deps"]),
        ("make seed", "Error: DB is not set", ["DB=a make seed", "export DB=b; make seed", "make DB=c seed"]),
        ("rake db", "Error: wrong version of rake", ["bundle exec rake db"]),
    ],
)
def test_the_guard_lets_the_correction_through_and_is_not_spent_by_it(memory, failed, output, right):
    talk = Talk(memory)
    talk.run(failed, output, 1)
    talk.run(right[0])
    memory.inbox.accept(memory.inbox.list()[0].id, "Start it the other way.", guard="block")
    talk = Talk(memory)
    assert [talk.before(command).text for command in right] == [""] * len(right)
    assert talk.before(failed).action == "block"


def test_a_command_that_is_wrong_in_one_subfolder_keeps_only_its_trigger(project, memory, warnings):
    for talk in (Talk(memory), Talk(memory)):
        call = {"cwd": str(project.root / "web"), "tool_name": "Bash", "tool_input": {"command": "cd web"}}
        talk.send("PostToolUseFailure", error="cd: no such file or directory: web", **call)
        talk.run("cd ../web")
    (saved,) = memory.inbox.accept(memory.inbox.list()[0].id)
    assert memory.get(saved.id).commands == [] and "not always wrong" in warnings[0]


@pytest.mark.parametrize(
    ("patterns", "command", "matches"),
    [
        (["git push", "!git push --dry-run"], "git push origin --dry-run", False),
        (["git push", "!git push --dry-run"], "git push --dry-run; git push", True),
        (["gradlew", "!./gradlew"], "gradlew build", True),
        (["gradlew", "!*/gradlew"], "./gradlew build", False),
        (["node", "!nvm use && node"], "nvm use 22 && node a.js", False),
        (["node", "!nvm use && node"], "node a.js", True),
        (["!make"], "make", False),
        (["make", "!"], "make", True),
        ([*["make"] * 200, "!make -n"], "make -n", False),
    ],
)
def test_an_exception_spares_the_calls_that_it_matches(patterns, command, matches):
    assert bool(matching_patterns(patterns, command)) == matches


def test_a_start_names_no_exception_as_a_wrong_command(memory):
    memory.remember_many({"description": f"House rule {n} on reviews.", "importance": 9} for n in range(60))
    memory.remember("Use the runner.", commands=["tox", "!* tox"], id="tox")
    assert "- [tox] `tox`: Use the runner." in Talk(memory).start().text
