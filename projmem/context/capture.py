"""Keeping the user's prompts, for those who turn it on."""

import time

from projmem.model.errors import ProjmemError
from projmem.model.record import CAPTURED_PROMPT
from projmem.model.secrets import redact
from projmem.model.text import clip, printable
from projmem.workspace.workspace import Workspace
from projmem.writing.remember import remember_all

_DAYS = 30
_WIDTH = 4000
_SHORTEST = 8


def capture_prompt(workspace: Workspace, prompt: str) -> None:
    if not workspace.settings.get("capture", "prompts", False) or len(prompt) < _SHORTEST:
        return
    payload = {
        # Redacted before it is cut, or the cut could leave half a secret that no pattern knows.
        "content": clip(printable(redact(prompt[: 10 * _WIDTH])), _WIDTH),
        "tags": ["user"],
        "source": CAPTURED_PROMPT,
        "expires_in_days": workspace.settings.get("capture", "expires_in_days", _DAYS),
    }
    try:
        remember_all(workspace, [payload], "local")
    except ProjmemError as error:
        workspace.warn(f"The prompt was not captured. {error}")


def delete_expired_prompts(workspace: Workspace) -> None:
    """An expired memory is only hidden, but nobody expects their prompts to stay on disk."""
    for shelf in workspace.shelves(["local"]):
        query = "SELECT id, archived FROM entries WHERE captured AND expires < ?"
        if expired := shelf.catalog.rows(query, [time.time()]):
            with shelf.writing():
                for memory_id, archived in expired:
                    shelf.remove(memory_id, archived=bool(archived))
