"""Gemini CLI."""

import json

from real_clients.person import Agent, Person
from real_clients.script import Call

_SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
}


class Gemini(Agent):
    name = "gemini"

    def prepare(self, person: Person, url: str) -> dict[str, str]:
        person.write(person.home / ".gemini/settings.json", json.dumps(_SETTINGS))
        trusted = {str(person.project): "TRUST_FOLDER"}
        person.write(person.home / ".gemini/trustedFolders.json", json.dumps(trusted))
        return {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "stand-in"}

    def command(self, prompt: str) -> list[str]:
        return ["gemini", "--model", "gemini-2.5-pro", "--approval-mode", "yolo", "-p", prompt]

    def shell(self, command: str) -> Call:
        return Call("run_shell_command", {"command": command})

    def mcp(self, tool: str, **arguments: object) -> Call:
        return Call(f"mcp_projmem_{tool}", arguments)
