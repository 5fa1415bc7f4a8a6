"""Install each plugin with its real client from this checkout, and count what the model is told.

PYTHONPATH=benchmarks python -m real_clients.plugins [claude] [codex] [gemini]
"""

import json
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from projmem.install.agents.plugins import FOLDER
from real_clients.claude import Claude
from real_clients.codex import Codex
from real_clients.gemini import Gemini
from real_clients.loop import IDENTITY, WAIT_FOR_SERVER, Check, new_project
from real_clients.person import Agent, Person
from real_clients.script import Call, Script

CHECKOUT = Path(__file__).resolve().parents[2]
LESSON = "Kites ship on Mondays."


class Installing(Agent):
    """Installs the plugin each time that the user's settings have been written anew."""

    steps: tuple[tuple[str, ...], ...]

    def prepare(self, person: Person, url: str) -> dict[str, str]:
        env = super().prepare(person, url)
        for step in self.steps:
            person.run(*step, **env)
        return env


class ClaudePlugin(Installing, Claude):
    steps = (
        ("claude", "plugin", "validate", str(CHECKOUT)),
        ("claude", "plugin", "marketplace", "add", str(CHECKOUT)),
        ("claude", "plugin", "install", "projmem@projmem"),
    )

    def command(self, prompt: str) -> list[str]:
        return [*super().command(prompt), "--allowedTools", "mcp__plugin_projmem_projmem"]


class CodexPlugin(Installing, Codex):
    steps = (
        ("codex", "plugin", "marketplace", "add", str(CHECKOUT)),
        ("codex", "plugin", "add", "projmem@projmem"),
    )


class GeminiExtension(Installing, Gemini):
    steps = (("gemini", "extensions", "install", "--consent", str(CHECKOUT / FOLDER)),)

    def prepare(self, person: Person, url: str) -> dict[str, str]:
        person.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"  # stands for a user who trusts the checkout
        return super().prepare(person, url)


AGENTS = {"claude": ClaudePlugin, "codex": CodexPlugin, "gemini": GeminiExtension}


def checks(agent: Agent, folder: Path, *, with_setup: bool) -> Iterator[Check]:
    person = new_project(folder, agent.name)
    if not with_setup:
        person.run("projmem", "setup", agent.name, "--remove")
    person.run("projmem", "add", LESSON)
    search = agent.mcp("search_memories", text_query="kites")
    if agent.name == "claude" and not with_setup:
        search = Call("mcp__plugin_projmem_projmem__search_memories", {"text_query": "kites"})
    script = Script("Say hello.", [agent.shell(WAIT_FOR_SERVER), search])
    person.talk(agent, script)
    told, found = json.dumps(script.requests[1].body), script.requests[2].news
    servers = re.findall(r"mcp_\w*projmem_+search_memories", told)
    if agent.name == "codex":  # it shows the model a tool only on request
        servers = [
            each["name"]
            for each in json.loads(person.run("codex", "mcp", "list", "--json").rpartition("]")[0] + "]")
        ]
    skills = re.findall(r"(?:- |<name>)(?:projmem:)?project-memory-recall", told)
    yield "the start context is given once", told.count(IDENTITY) == 1, str(told.count(IDENTITY))
    yield "there is one server", len(servers) == 1, str(servers)
    copies = 2 if with_setup and agent.name != "gemini" else 1  # as docs/install.md says
    yield f"each skill is listed {'once' if copies == 1 else 'twice'}", len(skills) == copies, str(skills)
    yield "the server searches the project", LESSON in found, found


def main(names: list[str]) -> int:
    failed = 0
    for name in names or AGENTS:
        for with_setup in (False, True):
            with tempfile.TemporaryDirectory() as folder:
                for claim, held, seen in checks(AGENTS[name](), Path(folder), with_setup=with_setup):
                    how = "plugin and setup" if with_setup else "plugin alone"
                    print(f"{'ok  ' if held else 'FAIL'} {name}, {how}: {claim}: {seen[:200]!r}", flush=True)
                    failed += not held
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
