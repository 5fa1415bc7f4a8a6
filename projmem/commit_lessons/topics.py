"""The words that say what a commit or a prompt is about."""

import re

from projmem.index.terms import terms, word_terms, words
from projmem.model.patterns import lazy_pattern

_PREFIX = lazy_pattern(
    r"^(?:feat|fix|chore|refactor|perf|docs|tests?|style|build|ci)(?:\(([^)]*)\))?!?:\s*", re.IGNORECASE
)
_NEGATIVE = lazy_pattern(
    r"(?:[\w./ -]{1,30}: )?(?:don'?t|do not|never|no longer|stop|avoid|disable|remove|drop|pin|unset)\b",
    re.IGNORECASE,
)
_NOT_WORDS = lazy_pattern(r"https?://\S+|#\d+|\b[0-9a-f]{7,64}\b")
# Words that any commit or request may use, whatever it is about.
_GENERIC_WORDS = """
hi hello hey thanks please sorry ok okay yes yeah sure good great nice fine right wrong go ahead keep
continue try again still now next done work look seem think know want need let make use see tell show give
thing something anything all more same one up out off add fix update change remove drop get set new old only
instead before after during while without within via over under some any each other both like way actually
really maybe currently properly correctly better improve handle ensure allow support issue problem bug code
implement address review feedback comment pr pull request never avoid stop longer dont do us them him her
back first last because since otherwise revert enable disable
"""
_GENERIC = frozenset(terms(_GENERIC_WORDS))


def without_prefix(subject: str) -> str:
    """The subject without a Conventional Commits type such as `fix(cache):`."""
    return _PREFIX.sub("", subject)


def is_negative(subject: str) -> bool:
    """Whether the commit stops doing something."""
    return bool(_NEGATIVE.match(without_prefix(subject)))


def topic_words(text: str) -> dict[str, tuple[str, ...]]:
    """Each telling word's search term, with the terms of its parts if it is an identifier."""
    found = {}
    for word in words(_NOT_WORDS.sub(" ", _PREFIX.sub(r"\1 ", text))):
        whole, *parts = word_terms(word, True) or ("",)
        if whole not in _GENERIC and len(whole) > 1 and not word.isdigit():
            found[whole] = tuple(part for part in parts if part not in _GENERIC)
    return found


def topic_terms(text: str) -> set[str]:
    return {term for whole, parts in topic_words(text).items() for term in (whole, *parts)}
