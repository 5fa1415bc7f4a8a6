"""Feed real conversations through the agent hooks, oldest first, and count what projmem does.

python benchmarks/replay.py FOLDER [--drafts] [--misses]

FOLDER holds one project's Claude Code or Codex transcripts. Of several files of a conversation, the longest
counts. The store starts empty and nobody answers a question, so every warning comes from an unreviewed draft.
"""

import argparse
import os
import re
import statistics
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from projmem import ProjectMemory
from projmem.conversations.hook_events import HookMessage
from projmem.conversations.tool_calls import ToolCall
from projmem.conversations.transcript import Prompt, Reply, Step, ToolResult
from projmem.conversations.transcript_files import TranscriptReader, read_lines
from projmem.model.command_patterns import matching

# The truth, kept apart from the product's rules: errors that can only mean that the command itself is wrong.
WRONG = re.compile(
    r"(?im)(?:unknown (?:flag|option|JSON field)|unrecognized argument|(?:invalid|illegal) option).{1,40}"
    r"|accepts at most \d arg|command not found: \S+|cd:\d+: no such file or directory: [^/\s]\S*"
    r"|bin/python: No module named \S+"
)
PYTHON_2 = re.compile(r"(?m)^SyntaxError: (?:invalid syntax|Non-ASCII)|'module' object has no attribute")
RUNS_PYTHON = re.compile(r"(?:^|[;&] *)(?:\w+=\S+ )*python ")
TRIES = 4


def conversations(folder: Path) -> list[list[Step]]:
    longest: dict[str, list[Step]] = {}
    for path in sorted(folder.rglob("*.jsonl")):
        reader = TranscriptReader()
        steps = [step for line, _ in read_lines(path) for step in reader.read(line)]
        if len(steps) > len(longest.get(reader.conversation, ())):
            longest[reader.conversation] = steps
    return sorted(longest.values(), key=lambda steps: steps[0].timestamp or "")


def mistake_in(result: ToolResult) -> str | None:
    if found := WRONG.search(result.output[:600]):
        return found[0] if result.failed or "|" in result.call.command else None
    is_python_2 = RUNS_PYTHON.search(result.call.command) and PYTHON_2.search(result.output)
    return "python is Python 2" if result.failed and is_python_2 else None


def payloads(steps: list[Step], root: Path) -> Iterator[tuple[Step | None, dict[str, Any]]]:
    """The events that Claude Code would send to the hooks that `setup` installs."""
    base = steps[0].cwd or ""

    def moved(value: Any) -> Any:
        return value.replace(base, str(root)) if isinstance(value, str) and base else value

    yield None, {"hook_event_name": "SessionStart", "source": "startup"}
    for step, following in zip(steps, [*steps[1:], None], strict=True):
        item, common = step.item, {"cwd": moved(step.cwd), "agent_id": step.agent}
        if isinstance(item, Prompt):
            yield step, common | {"hook_event_name": "UserPromptSubmit", "prompt": item.text}
        elif isinstance(item, Reply):
            if following is None or isinstance(following.item, Prompt):
                yield step, common | {"hook_event_name": "Stop", "last_assistant_message": item.text}
        elif (call := item if isinstance(item, ToolCall) else item.call).is_shell or call is item:
            places = ("file_path", "workdir", "input")
            arguments = {
                key: moved(value) if key in places else value for key, value in call.arguments.items()
            }
            common |= {"tool_name": call.name, "tool_input": arguments}
            if isinstance(item, ToolCall):
                yield step, common | {"hook_event_name": "PreToolUse"}
            elif item.failed:
                yield (
                    step,
                    common | {"hook_event_name": "PostToolUseFailure", "error": item.output or "failed"},
                )
            else:
                yield (
                    step,
                    common | {"hook_event_name": "PostToolUse", "tool_response": {"stdout": item.output}},
                )


class Replay:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.counts: Counter[str] = Counter()
        self.tokens: list[int] = []
        self.misses: Counter[str] = Counter()
        self.ever_listed: dict[str, str] = {}
        self._corrected_in: dict[str, set[int]] = defaultdict(set)

    def _score(self, number: int, results: list[tuple[ToolResult, list[str], bool]]) -> None:
        """Each result comes with the patterns named before it ran, and whether it drew a warning itself."""
        for position, (result, named, drew_warning) in enumerate(results):
            if mistake := mistake_in(result):
                if len(self._corrected_in[mistake] - {number}) >= 2:
                    is_warned = any(matching(pattern, result.call.command) for pattern in named)
                    self.counts.update(repeated=1, warned=is_warned)
                    self.misses[mistake] += not is_warned
                later = (each for each, _, _ in results[position + 1 : position + 1 + TRIES])
                if any(not each.failed and not mistake_in(each) for each in later):
                    self._corrected_in[mistake].add(number)
            elif not result.failed:
                self.counts.update(good=1, false_alarms=drew_warning)

    def play(self, number: int, steps: list[Step]) -> None:
        memory = ProjectMemory(self.root, session=f"conversation-{number}", on_warning=lambda _: None)
        named: list[str] = []
        before: dict[int, tuple[list[str], bool]] = {}
        results, tokens, asked = [], 0, False
        for step, payload in payloads(steps, self.root):
            if event := HookMessage(payload, "claude").event():
                response = memory.context_for(event)
                tokens, asked = tokens + response.tokens, asked or response.action == "ask"
                named += re.findall(r"\(unreviewed[^)]*\) `([^`]+)`", response.text)
                if step and isinstance(step.item, ToolCall):
                    before[id(step.item)] = list(named), "command" in response.layers
                elif step and isinstance(step.item, ToolResult):
                    results.append((step.item, *before.get(id(step.item.call), (named, False))))
        self._score(number, results)
        self.tokens.append(tokens)
        self.counts.update(conversations=1, asked=asked)
        for draft in memory.inbox.list():
            self.ever_listed[draft.id] = f"{draft.kind} x{draft.conversations}: {draft.description}"
        memory.close()


def share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,}" + (f" ({part / whole:.1%})" if whole else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--drafts", action="store_true", help="print every draft that was ever listed")
    parser.add_argument("--misses", action="store_true", help="print the repeated mistakes with no warning")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(PROJMEM_HOME=f"{scratch}/home", PROJMEM_EMBEDDING_PROVIDER="none")
        root = Path(scratch, "project").resolve()
        subprocess.run(["git", "init", "-q", root], check=True)
        ProjectMemory.init(root, hooks=False).close()
        replay = Replay(root)
        for number, steps in enumerate(conversations(options.folder)):
            replay.play(number, steps)
    counts = replay.counts
    print(*(replay.ever_listed.values() if options.drafts else ()), sep="\n")
    print(*(f"{n} {text}" for text, n in (+replay.misses).most_common() if options.misses), sep="\n")
    print("Repeated wrong commands warned of first:", share(counts["warned"], counts["repeated"]))
    print("Good commands that drew a warning:", share(counts["false_alarms"], counts["good"]))
    print("Drafts for conversations:", share(len(replay.ever_listed), counts["conversations"]))
    print("Conversations with a question:", share(counts["asked"], counts["conversations"]))
    print(f"Tokens added: median {statistics.median(replay.tokens):.0f}, worst {max(replay.tokens)}")


if __name__ == "__main__":
    main()
