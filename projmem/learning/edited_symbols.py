"""Which functions and types an edit touches."""

from collections.abc import Sequence

from projmem.workspace.workspace import Workspace

_SHORTEST_LINE = 8
_MOST_LINES = 40


def edited_symbols(workspace: Workspace, path: str, pieces: Sequence[str]) -> list[str]:
    """As `path::name`. A line of the edit counts only if the file, as it is now, has it exactly once."""
    from projmem.anchors.anchor import source_text
    from projmem.anchors.files import WorkFiles
    from projmem.anchors.symbols import symbols_of

    files = WorkFiles(workspace)
    text = source_text(files.read(files.from_git(path)) or b"")
    symbols = symbols_of(path, text) if text and pieces else None
    if symbols is None:
        return []
    lines = [line.strip() for line in text.split("\n")]
    wanted = [line.strip() for piece in pieces for line in piece.split("\n")][:_MOST_LINES]
    numbers = {
        lines.index(line) + 1 for line in wanted if len(line) >= _SHORTEST_LINE and lines.count(line) == 1
    }
    spans = {name: symbols.lines(name) for name in symbols.outline()}
    found = []
    for number in sorted(numbers):
        around = [(last - first, name) for name, (first, last) in spans.items() if first <= number <= last]
        found += [f"{path}::{min(around)[1]}"] if around else []
    return list(dict.fromkeys(found))
