"""One step of the model, as the stream of events that each provider's API sends."""

import json
import uuid
from collections.abc import Callable, Iterator
from typing import Any

from real_clients.script import Call, Say

Events = Iterator[dict[str, Any]]


def _new_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def anthropic_messages(step: Say | Call, model: str) -> Events:
    usage = {"input_tokens": 10, "output_tokens": 10}
    message = {"id": _new_id("msg"), "type": "message", "role": "assistant", "model": model}
    if isinstance(step, Say):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step.text}
    else:
        block = {"type": "tool_use", "id": _new_id("toolu"), "name": step.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    reason = "end_turn" if isinstance(step, Say) else "tool_use"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def openai_responses(step: Say | Call, model: str) -> Events:
    response = {"id": _new_id("resp"), "model": model}
    if isinstance(step, Say):
        item = {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": step.text}],
        }
    else:
        item = {"type": "function_call", "call_id": _new_id("call"), "name": step.name}
        item |= {"arguments": json.dumps(step.arguments)}
        item |= {"namespace": step.namespace} if step.namespace else {}
    yield {"type": "response.created", "response": response}
    yield {"type": "response.output_item.done", "output_index": 0, "item": item | {"id": _new_id("item")}}
    usage = {"input_tokens": 10, "output_tokens": 10, "total_tokens": 20}
    yield {"type": "response.completed", "response": response | {"usage": usage}}


def openai_chat(step: Say | Call, model: str) -> Events:
    chunk = {"id": _new_id("chat"), "object": "chat.completion.chunk", "created": 1, "model": model}
    if isinstance(step, Say):
        delta, reason = {"content": step.text}, "stop"
    else:
        function = {"name": step.name, "arguments": json.dumps(step.arguments)}
        call = {"index": 0, "id": _new_id("call"), "type": "function", "function": function}
        delta, reason = {"tool_calls": [call]}, "tool_calls"
    yield chunk | {"choices": [{"index": 0, "delta": {"role": "assistant"} | delta}]}
    usage = {"prompt_tokens": 10, "completion_tokens": 10, "total_tokens": 20}
    yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage}


def gemini_content(step: Say | Call, model: str) -> Events:
    is_text = isinstance(step, Say)
    part = {"text": step.text} if is_text else {"functionCall": {"name": step.name, "args": step.arguments}}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


# By how the URL's path ends.
PROTOCOLS: dict[str, Callable[[Say | Call, str], Events]] = {
    "/messages": anthropic_messages,
    "/responses": openai_responses,
    "/chat/completions": openai_chat,
    ":streamGenerateContent": gemini_content,
}
