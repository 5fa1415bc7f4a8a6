"""From Markdown to entries: a file as one memory, or one memory a section."""

import os
import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from urllib.parse import unquote

from projmem.model.errors import InvalidInputError
from projmem.model.labels import LABEL
from projmem.model.limits import MEMORY_BYTES
from projmem.model.markdown import Section, parsed_blocks, sections
from projmem.model.markup import mask_code
from projmem.model.record import SUBJECT, Record
from projmem.transfer.descriptions import is_code_or_table, titled
from projmem.transfer.document import Document
from projmem.transfer.parsed import Dropped, Link, NotAMemoryError, ParsedEntry, attempt
from projmem.transfer.spellings import stored_time
from projmem.transfer.subject_files import subject_of

# Quoting and indentation make a memory's file larger than its text.
_MOST_IN_ONE = MEMORY_BYTES // 2
_SENTENCE_WORDS = 4
# A heading is repeated in the title of every section below it.
_LONGEST_PARENT_HEADING = 300
_ONLY_MARKERS = re.compile(r"[-*_+>\s]*+|\d+\.")
_FILE_LINK = re.compile(r"\]\(<?([^()<>#?:\n]{1,300}\.(?:md|mdc|markdown))[)>#? ]", re.IGNORECASE)
_WIKI_LINK = re.compile(r"\[\[([^\[\]|#\n]{1,200})[\]|#]")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d(?= +[^\d ])")
_FILE_TITLE = re.compile(r"(?:agents|claude|gemini|memory|[\w.-]+\.md)", re.IGNORECASE)


def statements(text: str) -> list[str]:
    """The text's blocks, without horizontal rules and empty list items."""
    return [block for block in parsed_blocks(text) if not _ONLY_MARKERS.fullmatch(block)]


def outline(body: str, *, keep_empty: bool = False) -> list[Section]:
    if "\0" in body:
        raise InvalidInputError("It holds NUL characters, so it is not text.", "Save the file as UTF-8.")
    return sections(body, keep_empty=keep_empty)


def without_title(body: str) -> tuple[str, str]:
    """The heading that opens the text, if one does, and the rest."""
    lines = body.lstrip("\n").split("\n") if body.lstrip("\n")[:4] == "    " else body.strip().split("\n")
    if not any(line.lstrip().startswith(("#", "=", "-")) for line in lines[:2]):
        return "", body
    opening = sections("\n".join(line[:2000] for line in lines[:2]), keep_empty=True)
    if not opening or not opening[0].headings:
        return "", body
    return opening[0].headings[0], "\n".join(lines[1 if lines[0].lstrip().startswith("#") else 2 :])


def linked_file(document: Document, target: str) -> Path:
    return Path(os.path.normpath(document.path.parent / unquote(target)))


def file_links(document: Document, text: str) -> list[Path]:
    return [linked_file(document, target) for target in _FILE_LINK.findall(text)]


def _note_name(name: str) -> str:
    return "note " + name.strip().lower().rpartition("/")[2].removesuffix(".md")


def mentions(document: Document, text: str) -> list[Link]:
    text = mask_code(text) if "](" in text or "[[" in text else ""
    targets: list[str | Path] = [*file_links(document, text), *map(_note_name, _WIKI_LINK.findall(text))]
    return [Link("related", target, "Linked from the text.") for target in dict.fromkeys(targets)]


def written_time(document: Document, value: object) -> str | None:
    """People type anything after `Date:`, so an unreadable date gives a warning and the note is kept."""
    value = str(value or "").strip()
    if not value:
        return None
    try:
        return stored_time(value)
    except InvalidInputError as error:
        if day := _ISO_DAY.match(value):
            return written_time(document, day[0])
        document.warn(f"{document.shown}: {error} The date was left out.")
        return None


def header_fields(document: Document) -> Record:
    """What front matter means in every Markdown format."""
    header = document.header
    labels = [label.lower() for label in header.words("labels")]
    tags = [tag.lstrip("#") for tag in header.words("tags", "tag")]
    return {
        "labels": [label for label in labels if LABEL.fullmatch(label)],
        "tags": tags + [label for label in labels if not LABEL.fullmatch(label)],
        SUBJECT: subject_of(document),
        "created_at": written_time(document, header.get("created", "created_at", "date")),
        "updated_at": written_time(document, header.get("modified", "updated", "updated_at")),
    }


def _with(fields: Record, shared: Record) -> Record:
    lists = {
        key: [*fields[key], *shared[key]] for key in ("labels", "tags") if key in fields and key in shared
    }
    return fields | {key: value for key, value in shared.items() if value} | lists


def _whole(document: Document, shared: Record) -> ParsedEntry:
    heading, rest = without_title(document.body)
    title = document.header.text("title", "name")
    summary = document.header.text("description", "summary")
    if not (statements(document.body) or title or summary):
        raise NotAMemoryError("It holds no text of its own.")
    if title and heading and title.casefold() != heading.casefold():
        heading, rest = title, document.body
    title = title or heading
    if summary:
        fields = {"description": summary, "context": title, "remembered_facts": statements(rest)}
    else:
        fields = titled(title, statements(rest))
    fields = _with(_with(fields, header_fields(document)), shared)
    names = [_note_name(document.path.stem), *([_note_name(title)] if title else [])]
    return ParsedEntry(fields, key="", names=names, links=mentions(document, document.body))


def _fits_one_memory(document: Document) -> bool:
    return len(document.body.encode()) <= _MOST_IN_ONE and "\0" not in document.body


def as_one(document: Document, shared: Record, private_scope: str = "") -> Iterator[ParsedEntry | Dropped]:
    """The file as one memory, unless it is too long to be one."""
    if not _fits_one_memory(document):
        yield from by_section(document, document.body, shared, private_scope)
        return
    item = attempt(document.shown, _whole, document, shared)
    if isinstance(item, ParsedEntry):
        item.private_scope = private_scope
    yield item


def _with_content(found: list[Section], continuing: tuple[str, ...]) -> list[tuple[Section, list[str]]]:
    """A heading with nothing under it counts if it reads as a sentence, such as "Never push to main"."""
    kept: list[tuple[Section, list[str]]] = []
    for section, following in zip_longest(found, found[1:]):
        depth = len(section.headings)
        is_leaf = depth and not (following and len(following.headings) > depth)
        facts = statements(section.text)
        if facts and kept and depth and section.headings[-1].lower().rstrip(":") in continuing:
            kept[-1][1].extend([f"## {section.headings[-1]}", *facts])
        elif facts or (is_leaf and len(section.headings[-1].split()) >= _SENTENCE_WORDS):
            kept.append((section, facts))
    return kept


def by_section(
    document: Document,
    body: str,
    shared: Record,
    private_scope: str = "",
    *,
    folder: str = "",
    continuing: tuple[str, ...] = (),
) -> Iterator[ParsedEntry | Dropped]:
    """One memory a section. A section whose heading is in `continuing` joins the one before it.

    `folder` is the subfolder that the file governs. A file that the store has as one memory stays one.
    """
    if _fits_one_memory(document) and document.is_stored():
        yield from as_one(document, shared, private_scope)
        return
    shared = _with(header_fields(document), shared)
    found = _with_content(outline(body, keep_empty=True), continuing)
    has_one_title = len({section.headings[0] for section, _ in found if section.headings}) == 1
    for section, facts in found:
        path = [*(name[:_LONGEST_PARENT_HEADING] for name in section.headings[:-1]), *section.headings[-1:]]
        if path and (_FILE_TITLE.fullmatch(path[0]) or (has_one_title and len(path) > 1)):
            del path[0]
        title = " > ".join(path)
        # Sibling packages often list the same commands under the same heading.
        is_generic = title and folder and facts and is_code_or_table(facts[0])
        yield ParsedEntry(
            _with(titled(f"{title} ({folder})" if is_generic else title, facts), shared),
            key=title or "top",
            links=mentions(document, "\n\n".join(facts)),
            private_scope=private_scope,
            place=f"{document.shown}, {title or 'first section'}",
        )
    if not found:
        yield Dropped(document.shown, "It holds no text of its own.", failed=False)
