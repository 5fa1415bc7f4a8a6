"""What the detectors report."""

from typing import Any, Literal, NamedTuple

DraftKind = Literal["command", "error", "rule"]


class Sighting(NamedTuple):
    """One occurrence of a possible lesson. Sightings with the same `kind` and `key` add to one draft.

    `needs` is in how many conversations it must be seen before it is worth anyone's time.
    """

    kind: DraftKind
    key: str
    needs: int
    text: str = ""  # the rule, or the line of output that names the error
    trigger: str = ""  # that line without what differs between occurrences, once there are several
    pattern: str = ""  # matches the wrong command
    unless: tuple[str, ...] = ()  # words whose presence makes that command right
    folder: str = ""  # set if the command is wrong only when run from this folder
    failed: str = ""
    worked: str = ""
    files: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Sighting":
        values: dict[str, Any] = {key: tuple(v) if isinstance(v, list) else v for key, v in fields.items()}
        return cls(**values)
