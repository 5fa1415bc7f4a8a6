"""What the scripted model does, and what it was sent."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Say:
    """Text, which ends the turn."""

    text: str


@dataclass
class Call:
    """A tool call, in the client's own names. Codex groups some tools in a `namespace`."""

    name: str
    arguments: dict[str, Any]
    namespace: str = ""


def strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def _is_from_model(message: dict[str, Any]) -> bool:
    return message.get("role") in ("assistant", "model") or message.get("type", "").endswith("_call")


@dataclass
class Request:
    """One request for the model's next step, in any protocol."""

    body: dict[str, Any]

    @property
    def messages(self) -> list[dict[str, Any]]:
        return self.body.get("messages") or self.body.get("input") or self.body.get("contents") or []

    @property
    def tools(self) -> str:
        listed = [each.get("tools") for each in self.messages if isinstance(each, dict)]
        return json.dumps(found) if (found := self.body.get("tools") or list(filter(None, listed))) else ""

    @property
    def text(self) -> str:
        """All that the model is told, without its own words."""
        system = [self.body.get(key) for key in ("system", "instructions", "systemInstruction")]
        return "\n".join(strings([system, [each for each in self.messages if not _is_from_model(each)]]))

    @property
    def news(self) -> str:
        """What it is told after its own last step."""
        spoken = [index for index, each in enumerate(self.messages) if _is_from_model(each)]
        return "\n".join(strings(self.messages[spoken[-1] + 1 :])) if spoken else self.text


Step = Say | Call | Callable[[Request], Say | Call]


@dataclass
class Script:
    """The steps of the agent that is given `prompt`. `requests[n]` is what it was sent before step n."""

    prompt: str
    steps: list[Step]
    requests: list[Request] = field(default_factory=list)

    def answer(self, request: Request) -> Say | Call:
        self.requests.append(request)
        if len(self.requests) > len(self.steps):
            return Say("Done.")
        step = self.steps[len(self.requests) - 1]
        return step(request) if callable(step) else step
