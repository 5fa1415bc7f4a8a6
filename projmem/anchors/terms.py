"""The names, flags and values that a lesson mentions, and where code uses them."""

import re

_MOST_TERMS = 300
_URL = re.compile(r"\b[a-z][a-z+]{1,10}://\S+")
_TOKEN = re.compile(r"(?<![\w-])--?[A-Za-z][\w-]*|[A-Za-z_]\w*|(?<![\w.])\d[\d_]*(?:\.\d+)?")
_COMPOUND = re.compile(r"[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z0-9]|[A-Z]{2}[a-z]{2}|^_[A-Za-z]")
_QUOTED = re.compile(r"`([^`\n]{1,80})`|(?<!\w)'([^'\n]{1,80})'(?!\w)|\"([^\"\n]{1,80})\"")


def tokens_of(text: str) -> list[str]:
    return _TOKEN.findall(text)


def terms_of(lesson: str) -> list[str]:
    """In the order of the text. An ordinary word counts only in quotes or as a call."""
    text = _URL.sub(" ", lesson)
    quoted = {token for found in _QUOTED.finditer(text) for token in tokens_of(found[0])}
    terms = [
        word
        for found in _TOKEN.finditer(text)
        if (word := found[0]) in quoted
        or word[0] in "-0123456789"
        or _COMPOUND.search(word)
        or text.startswith("(", found.end())
    ]
    return list(dict.fromkeys(terms))[:_MOST_TERMS]
