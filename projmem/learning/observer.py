"""Following one conversation, event by event. Hooks and transcript files both go through this."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from projmem.conversations.event import AgentEvent
from projmem.learning import wrong_commands
from projmem.learning.error_lines import ErrorLine, has_diagnostics, is_red_test, signature_of, telling_lines
from projmem.learning.excerpts import Excerpts
from projmem.learning.live import changes_folder
from projmem.learning.sighting import Sighting
from projmem.model.fence import without_context
from projmem.store.locations import STORE_FOLDER

# For how many commands a failure waits for its correction, and an error for its fix.
_TRIES = 4
_STEPS_TO_MEND = 12
_MOST_OPEN_ERRORS = 12
_MOST_EDITS = 8
_RECENT_OUTPUTS = 3
_ERROR_NEEDS = 2


class Success(NamedTuple):
    """A command that worked, which disproves any draft that calls it wrong. It is never stored."""

    command: str
    folder: str
    output: str


@dataclass
class _Failure:
    """A failed command. `mistake` is set if its output named what was wrong with it."""

    command: str
    line: str
    mistake: dict[str, Any] | None
    age: int = 0

    def is_in_doubt_after(self, command: str, excerpt: str, *, has_failed: bool) -> bool:
        """Whether it could no longer be told what made a later command work."""
        from projmem.learning.corrections import may_have_mended

        mistake = Sighting.from_json(self.mistake) if self.mistake else None
        return may_have_mended(self.command, mistake, command, excerpt, has_failed=has_failed)

    def corrected_by(self, command: str, excerpt: str) -> Sighting | None:
        from projmem.learning import corrections

        if self.mistake is None:
            mistake = corrections.mistake_by_difference(self.command, excerpt, self.line)
        elif not corrections.corrects(mistake := Sighting.from_json(self.mistake), excerpt):
            return None
        elif corrections.is_typo(mistake, excerpt):
            mistake = mistake._replace(needs=2)
        if mistake is None or "[REDACTED]" in mistake.pattern:  # it would match nothing
            return None
        from projmem.learning.safety_checks import is_refusal, overrides_a_check

        # The whole command is judged, since its excerpt may lack the very word.
        if overrides_a_check(self.command, command) or (not self.mistake and is_refusal(self.line)):
            return None
        return mistake._replace(failed=self.command, worked=excerpt)


@dataclass
class _OpenError:
    """An error that `command` reported, with what has been edited since."""

    signature: str
    line: str
    file: str
    command: str
    is_lint: bool
    files: list[str] = field(default_factory=list)
    symbols: list[str] = field(default_factory=list)
    age: int = 0

    def is_in(self, path: str) -> bool:
        """A program may name the file from a subfolder, or by its whole path."""
        return bool(self.file) and (path.endswith(self.file) or self.file.endswith(f"/{path}"))


def _reruns(error: _OpenError, command: str) -> bool:
    """Whether the command is the check that reported the error. `pytest` reruns `pytest a.py`."""
    for first in wrong_commands.main_calls(error.command):
        for second in wrong_commands.main_calls(command):
            heads = [wrong_commands.head(call) for call in (first, second)]
            if heads[0][:2] == heads[1][:2]:
                ours, theirs = (
                    {word.partition("::")[0] for word in call.operands} - set(head)
                    for call, head in zip((first, second), heads, strict=True)
                )
                if error.is_lint or ours & theirs or not (ours and theirs):
                    return True
    return False


class Observer:
    """`state` is what an earlier observer of the conversation left. It holds redacted excerpts only."""

    def __init__(
        self, state: dict[str, Any], base: str, symbols_in: Callable[[str, Sequence[str]], list[str]]
    ) -> None:
        self._excerpts = Excerpts(base, state.get("secrets"))
        self._symbols_in = symbols_in
        self._failures = [_Failure(**each) for each in state.get("failures", ())]
        self._errors = [_OpenError(**each) for each in state.get("errors", ())]
        self._outputs: list[str] = state.get("outputs", [])
        # A client reports a result with the folder that the command ended in, so this keeps where it began.
        self._began_in: str = state.get("began_in", "")

    @property
    def state(self) -> dict[str, Any]:
        failures, errors = list(map(asdict, self._failures)), list(map(asdict, self._errors))
        state = {"failures": failures, "errors": errors, "outputs": self._outputs, "began_in": self._began_in}
        return state | {"secrets": self._excerpts.secret_marks if failures or errors else {}}

    def observe(self, event: AgentEvent) -> list[Sighting | Success]:
        if event.kind == "prompt":
            return [] if event.agent else list(self._rules(event.prompt))  # a subagent's prompt is not typed
        # A command that fails may have written its files all the same.
        if event.edited and event.outcome != ("pending" if event.command else "failed"):
            self._note_edit(event)
        outcome = event.outcome or ("failed" if event.error else "")
        if outcome == "pending" and changes_folder(event):
            self._began_in = self._excerpts.folder(event.folder)
        if event.kind != "tool" or not event.command or outcome in ("", "pending"):
            return []
        return list(self._finished(event, outcome, without_context(event.output or event.error)))

    def _rules(self, prompt: str) -> Iterator[Sighting]:
        from projmem.learning.rules import rules_in

        for rule in rules_in(without_context(prompt)):
            text = self._excerpts.text(rule.text)
            if "[REDACTED]" not in text:  # the key is made of the rule's words, and would keep the secret
                yield rule._replace(text=text)

    def _note_edit(self, event: AgentEvent) -> None:
        # After an edit, a command that works may owe that to the edit, unless the error named the command.
        if not event.command:  # what a command changes is judged once it has run
            self._failures = [failure for failure in self._failures if failure.mistake]
        paths = filter(None, map(self._excerpts.path, event.edited)) if self._errors else ()
        for path in (path for path in paths if STORE_FOLDER not in path.split("/")):
            symbols = self._symbols_in(path, event.written)
            for error in self._errors:
                # Most of what a command writes is a log or a scratch file, and mends nothing.
                if event.command and not event.written and not error.is_in(path):
                    continue
                error.files = list(dict.fromkeys([*error.files, path]))[:_MOST_EDITS]
                error.symbols = list(dict.fromkeys([*error.symbols, *symbols]))[:_MOST_EDITS]

    def _finished(self, event: AgentEvent, outcome: str, output: str) -> Iterator[Sighting | Success]:
        folder = (changes_folder(event) and self._began_in) or self._excerpts.folder(event.folder)
        named = wrong_commands.named_mistake(event.command, output, folder) if outcome != "worked" else None
        reports_error = (
            outcome == "unknown" and event.error and (has_diagnostics(output) or is_red_test(output))
        )
        has_failed = outcome == "failed" or bool(named or reports_error)
        errors = telling_lines(output) if has_failed and not named else []
        if has_failed:
            self._note_secrets(output, *(each.text for each in ([named] if named else errors)), event.command)
        elif self._failures or self._errors:
            self._note_secrets(event.command)
        yield from self._mended(event.command, errors, has_failed=has_failed)
        yield from self._corrected(event.command, has_failed=has_failed)
        if not has_failed:
            yield Success(event.command, folder, output)
            return
        command = self._excerpts.command(event.command)
        if named and (mistake := wrong_commands.named_mistake(command, output, folder)):
            mistake = mistake._replace(text=self._excerpts.text(mistake.text), failed=command)
            self._failures.append(_Failure(command, mistake.text, mistake._asdict()))
            yield mistake
        elif errors and wrong_commands.main_calls(command):
            self._note_errors(command, errors, output)
        if lines := [self._excerpts.text(each.text) for each in ([named] if named else errors)]:
            self._outputs = [*self._outputs, "\n".join([*lines, self._excerpts.output(output)])]
            del self._outputs[:-_RECENT_OUTPUTS]

    def _note_secrets(self, *texts: str) -> None:
        """A value may be plain in one command, and show itself as a secret only in the next."""
        if not self._excerpts.note_secrets(*texts):
            return
        masked = self._excerpts.masked
        self._outputs = list(map(masked, self._outputs))
        # A signature has the value in another spelling, so such an error is forgotten.
        self._errors = [error for error in self._errors if masked(error.line) == error.line]
        held: list[_Failure | _OpenError] = [*self._failures, *self._errors]
        for each in held:
            each.command, each.line = masked(each.command), masked(each.line)
        for mistake in (failure.mistake for failure in self._failures if failure.mistake):
            mistake.update({key: masked(mistake[key]) for key in ("key", "pattern", "text", "failed")})

    def _signature(self, error: ErrorLine) -> str:
        """Made after redaction, since a secret in lower case and without its digits is not recognised."""
        line = self._excerpts.text(error.text)
        is_redacted = "[REDACTED]" in line and not error.is_lint
        return signature_of(line) if is_redacted else self._excerpts.text(error.signature)

    def _note_errors(self, command: str, errors: list[ErrorLine], output: str) -> None:
        if not (is_red_test(output) or errors[0].is_lint):
            self._failures.append(_Failure(command, self._excerpts.text(errors[0].text), None))
        known = {error.signature for error in self._errors}
        for error in (error for error in errors if not error.is_routine):
            signature, line = self._signature(error), self._excerpts.text(error.text)
            if signature not in known:
                self._errors.append(_OpenError(signature, line, error.file, command, error.is_lint))
        del self._errors[:-_MOST_OPEN_ERRORS]

    def _corrected(self, command: str, *, has_failed: bool) -> Iterator[Sighting]:
        waiting, excerpt = [], self._excerpts.command(command) if self._failures else ""
        for failure in self._failures:
            if failure.is_in_doubt_after(command, excerpt, has_failed=has_failed):
                continue
            failure.age += 1
            if not has_failed and (mistake := failure.corrected_by(command, excerpt)):
                yield mistake
            elif failure.age < _TRIES and (has_failed or command != failure.command):
                waiting.append(failure)
        self._failures = waiting

    def _mended(self, command: str, now: list[ErrorLine], *, has_failed: bool) -> Iterator[Sighting]:
        """An error is mended when its check, run again after edits, gets through without it."""
        command = self._excerpts.command(command) if self._errors else ""
        got_through = not has_failed or (now and not any(error.is_routine for error in now))
        remaining = set(map(self._signature, now)) if self._errors else set()
        waiting = []
        for error in self._errors:
            error.age = 0 if error.signature in remaining else error.age + 1
            is_gone = got_through and error.signature not in remaining and _reruns(error, command)
            if is_gone and error.files:
                named = list(filter(error.is_in, error.files))
                files = tuple(named or error.files)
                symbols = tuple(symbol for symbol in error.symbols if symbol.partition("::")[0] in files)
                found = Sighting(
                    "error", error.signature, _ERROR_NEEDS, error.line, files=files, symbols=symbols
                )
                yield found._replace(failed=error.command)
            elif error.age < _STEPS_TO_MEND and not (is_gone and command == error.command):
                waiting.append(error)
        self._errors = waiting
