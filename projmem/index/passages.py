"""What is embedded for a memory. A passage's vector is a weighted mean of its parts' vectors."""

import hashlib
from collections.abc import Iterable

from projmem.index.terms import split_identifiers
from projmem.model.record import Record, body_texts

# Raise it when the same passage would get a different vector.
RECIPE = 1
_PASSAGE_CHARACTERS = 1100
_MOST_PASSAGES = 24
_FEWEST_ITEM_WORDS = 6
_QUERY_OPENING = 200

Passage = tuple[str, ...]


def list_items(facts: Iterable[str]) -> list[str]:
    """The facts that were imported from a list's bullets, and are long enough to be a rule by themselves."""
    bullets = (fact for fact in facts if fact.startswith(("- ", "* ", "+ ")))
    items = [fact for fact in dict.fromkeys(bullets) if len(fact[2:].split()) >= _FEWEST_ITEM_WORDS]
    return items[:_MOST_PASSAGES]


def passages(record: Record) -> list[Passage]:
    """The description alone is blended with its full text, so that a long body cannot drown it."""
    description = record["description"][:_PASSAGE_CHARACTERS]
    body = " ".join(" ".join(body_texts(record)).split())
    room = max(_PASSAGE_CHARACTERS - len(description), _PASSAGE_CHARACTERS // 2)
    found: list[Passage] = []
    while body and len(found) < _MOST_PASSAGES:
        cut = body.rfind(" ", room // 2, room) if len(body) > room else -1
        piece, body = (body[:cut], body[cut + 1 :]) if cut > 0 else (body[:room], body[room:])
        found.append((description, f"{description}\n{piece}"))
    found = found or [(description,)]
    # In the vector of a whole list, no one rule can be found.
    found += [(item[2:_PASSAGE_CHARACTERS],) for item in list_items(record.get("remembered_facts", ()))]
    if triggers := record.get("triggers"):
        found.append(("; ".join(triggers)[:_PASSAGE_CHARACTERS],))
    return found


def query_passage(text: str) -> Passage:
    """A pasted report says most in its opening, so that is blended in."""
    return (text,) if len(text) <= _QUERY_OPENING else (text[:_QUERY_OPENING], text)


def model_input(part: str) -> str:
    return split_identifiers(part)


def passage_key(passage: Passage) -> int:
    """A content hash that fits FAISS's and SQLite's signed 64-bit ids."""
    digest = hashlib.blake2b("\0".join(passage).encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> 1
