"""Every agent client: what `setup` writes for it, and how its hook events differ."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

ClientName = Literal["claude", "codex", "cursor", "gemini", "vscode"]
SERVER_NAME = "projmem"
SHARED_SKILLS = ".agents/skills"
_TIMEOUT_SECONDS = 20
_SERVER = {"command": "projmem", "args": ["mcp"]}
_EDITOR_SERVER = {"type": "stdio", **_SERVER, "env": {"PROJMEM_ROOT": "${workspaceFolder}"}}
# Codex hands a server only the variables that are listed.
_FORWARDED = ["PROJMEM_HOME", "PROJMEM_EMBEDDING_PROVIDER", "PROJMEM_EMBEDDING_MODEL", "HF_HOME"]


# What a hook's text is for: context, the reason for stopping a call, or a question that continues the turn.
Action = Literal["inform", "block", "ask"]
# From the event's name and the text to the JSON that the client reads.
Replies = dict[Action, Callable[[str, str], dict[str, Any]]]


def _nested(event: str, **fields: str) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


_CLAUDE_REPLIES: Replies = {
    "inform": lambda event, text: _nested(event, additionalContext=text),
    "block": lambda event, text: _nested(event, permissionDecision="deny", permissionDecisionReason=text),
    "ask": lambda event, text: {"decision": "block", "reason": text},
}


class Client(NamedTuple):
    mcp_file: str
    mcp_key: str
    server: dict[str, Any]
    skills_folder: str
    hooks_file: str
    hooks: dict[str, dict[str, Any]]
    next_step: str
    hooks_header: tuple[tuple[str, Any], ...] = ()
    # A key that only this client's events have.
    own_key: str = ""
    # Whether it says when a command failed. If not, the output of any command may hold an error.
    reports_failure: bool = True
    # Events, in lower case, with which it shows the agent no text.
    events_without_context: tuple[str, ...] = ()
    replies: Replies = _CLAUDE_REPLIES
    # Matchers that earlier releases wrote, which `setup` brings up to date.
    earlier_matchers: tuple[str, ...] = ()


def _handler(client: str, timeout: int = _TIMEOUT_SECONDS) -> dict[str, Any]:
    """For a teammate who lacks projmem, the command succeeds and says nothing.

    It has no `||`, `&&` or `if`, which Windows PowerShell could not parse.
    """
    command = f"exec 2>/dev/null; projmem hook --client {client}; exit 0"
    return {"type": "command", "command": command, "timeout": timeout}


def _grouped(handler: dict[str, Any], **matchers: str) -> dict[str, dict[str, Any]]:
    return {
        event: ({"matcher": matcher} if matcher else {}) | {"hooks": [handler]}
        for event, matcher in matchers.items()
    }


CLIENTS = {
    "claude": Client(
        ".mcp.json",
        "mcpServers",
        {"type": "stdio", **_SERVER},
        ".claude/skills",
        ".claude/settings.json",
        _grouped(
            _handler("claude"),
            SessionStart="",
            UserPromptSubmit="",
            PreToolUse="Bash|Read|Edit|MultiEdit|Write|NotebookEdit",
            PostToolUse="Bash",
            PostToolUseFailure="",
            SubagentStart="",
            Stop="",
        ),
        "Start Claude Code here and approve the projmem server.",
        earlier_matchers=("Read|Edit|MultiEdit|Write|NotebookEdit",),
    ),
    "codex": Client(
        ".codex/config.toml",
        "mcp_servers",
        {**_SERVER, "env_vars": _FORWARDED},
        SHARED_SKILLS,
        ".codex/hooks.json",
        _grouped(
            _handler("codex"),
            SessionStart="",
            UserPromptSubmit="",
            PreToolUse="",
            PostToolUse="",
            SubagentStart="",
            Stop="",
        ),
        "Start Codex here, trust the project, then trust the new hooks in /hooks.",
        reports_failure=False,
    ),
    "cursor": Client(
        ".cursor/mcp.json",
        "mcpServers",
        _EDITOR_SERVER,
        SHARED_SKILLS,
        ".cursor/hooks.json",
        dict.fromkeys(
            (
                "sessionStart",
                "beforeSubmitPrompt",
                "preToolUse",
                "postToolUse",
                "postToolUseFailure",
                "preCompact",
                "stop",
            ),
            _handler("cursor"),
        ),
        "Reload Cursor and turn on the projmem server in its MCP settings.",
        hooks_header=(("version", 1),),
        own_key="cursor_version",
        events_without_context=("userpromptsubmit", "beforesubmitprompt", "pretooluse"),
        replies={
            "inform": lambda event, text: {"additional_context": text},
            "block": lambda event, text: {"permission": "deny", "agent_message": text, "user_message": text},
            "ask": lambda event, text: {"followup_message": text},
        },
    ),
    "gemini": Client(
        ".gemini/settings.json",
        "mcpServers",
        _SERVER,
        SHARED_SKILLS,
        ".gemini/settings.json",
        _grouped(
            _handler("gemini", timeout=_TIMEOUT_SECONDS * 1000),
            SessionStart="",
            BeforeAgent="",
            BeforeTool="write_file|replace|run_shell_command",
            AfterAgent="",
            AfterTool="read_file|write_file|replace|run_shell_command",
            PreCompress="manual",
        ),
        "Start Gemini CLI here and trust the folder.",
        events_without_context=("pretooluse", "beforetool"),
        replies=_CLAUDE_REPLIES | {"block": lambda event, text: {"decision": "deny", "reason": text}},
    ),
    "vscode": Client(
        ".vscode/mcp.json",
        "servers",
        _EDITOR_SERVER,
        SHARED_SKILLS,
        ".github/hooks/projmem.json",
        dict.fromkeys(
            (
                "SessionStart",
                "UserPromptSubmit",
                "PreToolUse",
                "PostToolUse",
                "PreCompact",
                "SubagentStart",
                "Stop",
            ),
            _handler("vscode"),
        ),
        "Reload VS Code and trust the projmem server when it asks.",
        own_key="sessionId",
        reports_failure=False,
        events_without_context=("userpromptsubmit",),
        replies=_CLAUDE_REPLIES | {"ask": lambda event, text: _nested(event, decision="block", reason=text)},
    ),
}
