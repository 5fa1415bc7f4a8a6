"""OpenCode."""

import json
import subprocess
import time
from urllib.request import ProxyHandler, build_opener

from real_clients.person import Agent, Person
from real_clients.script import Call, Step

_QUIET_SECONDS = 8


def _wait_until_idle(url: str) -> None:
    quiet = 0
    while quiet < _QUIET_SECONDS:
        time.sleep(1)
        with build_opener(ProxyHandler({})).open(f"{url}/session/status") as reply:
            quiet = 0 if json.load(reply) else quiet + 1


class OpenCode(Agent):
    name = "opencode"

    def prepare(self, person: Person, url: str) -> dict[str, str]:
        options = {"baseURL": f"{url}/v1", "apiKey": "stand-in"}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"scripted": {}}}
        settings = {"provider": {"stand-in": provider}, "model": "stand-in/scripted", "share": "disabled"}
        person.write(person.home / ".config/opencode/opencode.json", json.dumps(settings))
        unwanted = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        # It installs the types for plugins at every start, and would otherwise retry for a minute.
        return {f"OPENCODE_DISABLE_{name}": "1" for name in unwanted} | {"npm_config_offline": "true"}

    def command(self, prompt: str) -> list[str]:
        return ["opencode", "run", prompt]

    def converse(self, person: Person, prompt: str, env: dict[str, str]) -> str:
        """Alone, `opencode run` exits as the turn ends. A server stays, as in interactive use."""
        serve = ["opencode", "serve", "--hostname", "127.0.0.1", "--port", "0"]
        place = {"cwd": person.project, "env": person.env | env}
        with subprocess.Popen(
            serve, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, **place
        ) as server:
            try:
                url = next(line.split()[-1] for line in server.stdout if "listening on" in line)
                printed = person.run(*self.command(prompt), "--attach", url, **env)
                _wait_until_idle(url)
                return printed
            finally:
                server.terminate()

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "Run"})

    def mcp(self, tool: str, **arguments: object) -> Call:
        return Call(f"projmem_{tool}", arguments)

    def delegate(self, task: str) -> list[Step]:
        return [Call("task", {"description": "Look", "prompt": task, "subagent_type": "general"})]
