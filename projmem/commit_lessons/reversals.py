"""Whether one subject undoes another with a different verb, as "Unpin x" or "Upgrade x" undoes "Pin x"."""

import re

from projmem.commit_lessons.topics import topic_words, without_prefix
from projmem.model.patterns import lazy_pattern

_WIDTH = 300
_VERB = lazy_pattern(r"(?:[\w./ -]{1,30}: )?(?:temporarily )?([a-z-]+) (.+)")
_OPPOSITES = {
    "disable": ("enable", "reenable"),
    "remove": ("restore", "readd"),
    "drop": ("restore", "readd"),
    "hide": ("show",),
}
_NAME = r"(?:the |our )?`?(?P<name>[@a-z][\w@/-]*(?:\.[a-z][\w-]*)*)"
_HOLD = lazy_pattern(
    r"(?:[\w./ -]{1,30}: )?(?:temporarily )?"
    r"(?:(?:re-?)?pin|downgrade|(?:cap|lock|freeze|hold|constrain|restrict)(?=.*\d))"
    rf"(?: back)? {_NAME}(?P<rest>.*)"
)
_RELEASE = lazy_pattern(
    r"\b(?:un-?(?:pin|cap|freeze)|stop pinning|(?:don'?t|do not|no longer) pin)\b"
    r"|\b(?:remove|drop|lift|relax|loosen)\b(?=.*\b(?:pins?|cap|upper bound|constraint)\b)"
)
_RAISE = lazy_pattern(r"\b(?:upgrade|bump|(?P<vague>update|allow|support))\b")
_NEGATED = lazy_pattern(r"\b(?:don'?t|do not|never|not|without)\b")
_EVERYTHING = lazy_pattern(
    r"un-?(?:pin|freeze) (?:all(?: |$))?(?:the )?(?:dep\w+|requirements|versions)?\W*$"
)
_VERSION = lazy_pattern(r"(?<![\w.#])v?(\d{1,9}(?:\.\d{1,9}){0,3})")
_BELOW = lazy_pattern(r"<(?!=)|\b(?:below|under|before|less than)\b")


def _plain(text: str) -> str:
    return without_prefix(text[:_WIDTH].strip()).lower()


def _versions(text: str) -> list[tuple[int, ...]]:
    return [tuple(map(int, found.split("."))) for found in _VERSION.findall(text)]


def _passes(version: tuple[int, ...], limit: str) -> bool:
    """`limit` is what follows the name in a pin's subject. A pin to 1.26 leaves room for 1.26.5."""
    if not (bounds := _versions(limit)):
        return True
    reached = (*version, 0, 0, 0)[: len(bounds[-1])]
    return reached >= bounds[-1] if _BELOW.search(limit) else reached > bounds[-1]


def lifts(text: str, subject: str) -> bool:
    """Whether the text frees what the subject pins, or raises it past the pin."""
    hold, text = _HOLD.match(_plain(subject)), _plain(text)
    if not hold or not topic_words(hold["name"]):
        return False
    name = rf"(?<![\w@/.-]){re.escape(hold['name'])}(?![\w/-]|\.\w)"
    near = rf"(?: \S+){{0,3}}? `?{name}"
    if (release := _RELEASE.search(text)) and re.match(near, text[release.end() :]):
        return not _NEGATED.search(text, 0, release.start())
    if not (verb := _RAISE.search(text)) or _NEGATED.search(text, 0, verb.start()):
        return False
    if not (named := re.match(rf"(?: the| our| to| for)? `?{name}", text[verb.end() :])):
        return False
    # Of "from 1.0 to 2.0" the last counts. Words further on may be about something else.
    versions = _versions(" ".join(text[verb.end() + named.end() :].split()[:5]))
    return _passes(versions[-1], hold["rest"]) if versions else not verb["vague"]


def _is_opposite(verb: str, other: str) -> bool:
    return other == f"un{verb}" or other in _OPPOSITES.get(verb, ())


def reverses(later: str, earlier: str, *, shares_file: bool) -> bool:
    """Short subjects say little, so they must be of commits to one file unless their words are the same."""
    if lifts(later, earlier):
        return True
    if shares_file and _EVERYTHING.match(_plain(later)) and _HOLD.match(_plain(earlier)):
        return True
    new, old = _VERB.match(_plain(later)), _VERB.match(_plain(earlier))
    if not (new and old):
        return False
    verbs = [found[1].replace("-", "") for found in (new, old)]
    fewer, more = sorted((topic_words(found[2]).keys() for found in (new, old)), key=len)
    is_same_thing = bool(fewer) and fewer <= more if shares_file else len(fewer) > 1 and fewer == more
    return is_same_thing and (_is_opposite(*verbs) or _is_opposite(*verbs[::-1]))
