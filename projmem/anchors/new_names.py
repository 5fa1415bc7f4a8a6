"""Telling a symbol that was renamed from one that was removed while a lookalike came or stayed."""

from collections.abc import Sequence

from projmem.anchors.anchor import Anchor, source_text
from projmem.anchors.past import Code, Origin, Original, Past
from projmem.anchors.spacing import CODE_TOKEN
from projmem.anchors.symbols import symbols_of

# Shorter code, such as `RETRIES = 3`, is easily the same by chance.
_DISTINCTIVE_TOKENS = 16


def lookalike(anchor: Anchor, path: str, text: str) -> tuple[str, str, Code] | None:
    """The name, fingerprint and code of the file's only symbol that differs from the anchor in name alone."""
    symbols = symbols_of(path, text)
    names = symbols.renamed_from(anchor["symbol"], anchor["fingerprint"]) if symbols else []
    if not symbols or len(names) != 1:
        return None
    return names[0], symbols.fingerprint(names[0]), Code(text, symbols.lines(names[0]))


def is_renamed(
    past: Past,
    anchor: Anchor,
    paths: Sequence[str],
    origin: Origin,
    original: Original | None,
    name: str,
    code: Code,
) -> bool:
    """`name` must not have stood beside the old name. For short code it must have come in the same change."""

    def defines(blob: str | None, symbol: str) -> bool:
        text = source_text(past.read(blob) or b"") if blob else ""
        return symbol in (symbols_of(anchor["path"], text) or ())

    is_distinctive = len(CODE_TOKEN.findall(code.text)) >= _DISTINCTIVE_TOKENS
    if not (original and original.blob):
        return is_distinctive
    left = past.first_revision(paths, original.blob, origin, lambda blob: not defines(blob, anchor["symbol"]))
    before = left.before if left else next((each.after for each in past.revisions(paths) if each.after), None)
    if defines(before, name) or defines(original.blob, name):
        return False
    return is_distinctive or left is None or defines(left.after, name)
