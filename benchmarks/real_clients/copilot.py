"""GitHub Copilot CLI."""

import json

from real_clients.person import Agent, Person
from real_clients.script import Call, Step


class Copilot(Agent):
    name = "copilot"

    def prepare(self, person: Person, url: str) -> dict[str, str]:
        person.write(
            person.home / ".copilot/config.json", json.dumps({"trustedFolders": [str(person.project)]})
        )
        return {
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_MODEL": "stand-in",
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
        }

    def command(self, prompt: str) -> list[str]:
        return ["copilot", "--allow-all-tools", "-p", prompt]

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "Run"})

    def mcp(self, tool: str, **arguments: object) -> Call:
        return Call(f"projmem-{tool}", arguments)

    def delegate(self, task: str) -> list[Step]:
        fields = {"name": "look", "description": "Look", "agent_type": "general-purpose", "mode": "sync"}
        return [Call("task", fields | {"prompt": task})]
