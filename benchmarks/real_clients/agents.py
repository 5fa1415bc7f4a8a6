"""The clients that can be run without a screen."""

from real_clients.claude import Claude
from real_clients.codex import Codex
from real_clients.copilot import Copilot
from real_clients.gemini import Gemini
from real_clients.opencode import OpenCode

AGENTS = {agent.name: agent for agent in (Claude(), Codex(), Copilot(), Gemini(), OpenCode())}
