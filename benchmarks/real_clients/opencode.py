"""OpenCode."""

import json

from real_clients.person import Agent, Person
from real_clients.script import Call, Step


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

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "Run"})

    def mcp(self, tool: str, **arguments: object) -> Call:
        return Call(f"projmem_{tool}", arguments)

    def delegate(self, task: str) -> list[Step]:
        return [Call("task", {"description": "Look", "prompt": task, "subagent_type": "general"})]
