"""Finding credentials in text. Every pattern is bounded, so a scan is linear in the text."""

import hashlib
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from projmem.model.errors import SecretError
from projmem.model.record import Record
from projmem.model.schema import field_name

_PROVIDER_KEY = re.compile(
    r"""(?<![A-Za-z0-9])(?:
      (?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])
    | gh[pousr]_[A-Za-z0-9]{30,255} | github_pat_\w{30,255} | glpat-[\w-]{20,255}
    | sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,255} | sk-[A-Za-z0-9]{20,255}
    | [sr]k_(?:live|test)_[A-Za-z0-9]{16,255} | whsec_[A-Za-z0-9]{24,255}
    | xox[abeprs]-\d[A-Za-z0-9-]{10,255} | xapp-\d-[A-Za-z0-9-]{20,255}
    | hooks\.slack\.com/services/T\w{5,20}/B\w{5,20}/\w{16,64}
    | AIza[\w-]{35} | GOCSPX-[\w-]{24,64} | ya29\.[\w-]{30,255}
    | (?:hf|npm|gsk)_[A-Za-z0-9]{30,255} | pypi-AgE[\w-]{30,512} | dop_v1_[a-f0-9]{64}
    | SG\.[\w-]{20,64}\.[\w-]{30,64} | shp(?:at|ss|ca)_[a-f0-9]{32} | AGE-SECRET-KEY-1[A-Z0-9]{58}
    | eyJ[\w-]{10,512}\.eyJ[\w-]{10,4096}\.[\w-]{10,1024}
    )""",
    re.VERBOSE | re.ASCII,
)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----[\w\s+/=:,\\.-]{0,16384}?"
    r"(?:-----END [A-Z ]{0,40}-----|(?![\w\s+/=:,\\.-]))"
)
_URL_PASSWORD = re.compile(r"://[^\s/:@]{0,128}:([^\s/@]{1,256})@[\w\[]")
_AUTHORIZATION = re.compile(r"\b(?:Bearer|Authorization: ?Basic) ([\w.~+/=-]{20,2048})")
_ASSIGNMENT = re.compile(
    r"(?P<name>pass(?:word|wd|phrase)|(?<=_)(?:pass|pwd)|(?<=;)pwd|secret|token"
    r"|(?:api|access|secret|private|account|signing|encryption)[_ -]?key)(?:_base)?"
    r"""["']?[ \t]{0,8}(?P<sign>=>|:=|[:=]|(?<= )is )[ \t]{0,8}"""
    r"""(?:(?P<quote>["'`])(?P<quoted>[^"'`\n]{1,256})(?P=quote)|(?P<bare>[^\s"'`,;]{1,256}))""",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"^[$<{%\[(*=/~.…]|\.\.\.|\*\*\*|(?i:xxx|your|example|placeholder|redacted|changeme|dummy)"
    r"|^(?i:pass(?:word|wd)?|pwd?|secret|token|none|null|true|false|str(?:ing)?|undefined|required)$"
    r"|^[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$"
)
_CODE = re.compile(
    r"^[A-Za-z_][\w.:]*[(\[<]|^[A-Za-z_]+(?:\.\w+)+$|^[a-z]+(?:_[a-z]+)+$|^\w+://|^[a-z-]+/[a-z]"
)
_MEASURE = re.compile(r"(?i)\d+-?[a-z]+|(?:sha|md|aes|base|utf|argon|pbkdf|oauth|rs|hs)-?\d+[a-z-]*")


class Finding(NamedTuple):
    field: str
    kind: str
    fingerprint: str


def _is_literal(found: re.Match[str]) -> bool:
    """Whether an assignment gives the secret itself, rather than code, prose or a variable's name."""
    value = found["quoted"] or found["bare"].rstrip(".)")
    if _PLACEHOLDER.search(value) or (not found["quoted"] and _CODE.search(value)):
        return False
    mixed = bool(re.search(r"\d", value) and re.search("[A-Za-z]", value)) and not _MEASURE.fullmatch(value)
    if not found["name"].lower().startswith("p") or "key" in found["name"].lower():
        opaque = len(value) >= 20 and value not in (value.lower(), value.upper())
        return " " not in value and len(value) >= 8 and (mixed or opaque)
    if found["sign"].lower() == "is ":
        return len(value) >= 6 and mixed
    unspaced = found["sign"] == "=" and " " not in found[0]
    return len(value) >= 4 and (
        bool(found["quoted"]) or unspaced or mixed or not value.replace("-", "").isalpha()
    )


def _spans(text: str) -> Iterator[tuple[str, int, int]]:
    for found in _PROVIDER_KEY.finditer(text):
        yield "a provider key or token", *found.span()
    for found in _PRIVATE_KEY.finditer(text):
        yield "a private key", *found.span()
    for kind, pattern in (("a password in a URL", _URL_PASSWORD), ("an access token", _AUTHORIZATION)):
        for found in pattern.finditer(text):
            if not _PLACEHOLDER.search(found[1]) and (pattern is _URL_PASSWORD or re.search(r"\d", found[1])):
                yield kind, *found.span(1)
    for found in _ASSIGNMENT.finditer(text):
        if _is_literal(found):
            yield "an assigned password or key", *found.span("quoted" if found["quoted"] else "bare")


def redact(text: str) -> str:
    kept, position = [], 0
    for _, start, end in sorted(_spans(text), key=lambda span: span[1]):
        if start >= position:
            kept += [text[position:start], "[REDACTED]"]
        position = max(position, end)
    return "".join(kept) + text[position:]


def find_secrets(value: Any, path: tuple[str | int, ...] = ()) -> Iterator[Finding]:
    if isinstance(value, str):
        for kind, start, end in _spans(value):
            digest = hashlib.sha256(value[start:end].encode(errors="replace")).hexdigest()
            yield Finding(field_name(path), kind, digest[:12])
    elif isinstance(value, dict):
        for key, item in value.items():
            in_key = list(find_secrets(str(key), (*path, "(a key)")))
            yield from in_key or find_secrets(item, (*path, str(key)))
    elif isinstance(value, list | tuple):
        for position, item in enumerate(value):
            yield from find_secrets(item, (*path, position))


def unallowed_secrets(record: Record) -> list[Finding]:
    allowed = record.get("allowed_secrets")
    allowed = allowed if isinstance(allowed, list) else []
    return [finding for finding in find_secrets(record) if finding.fingerprint not in allowed]


def refuse_secrets(record: Record) -> None:
    for finding in unallowed_secrets(record):
        raise SecretError(
            f"{finding.field} seems to hold {finding.kind}. Nothing was saved.",
            "Name the variable that holds it instead. If it is no secret, pass --allow-secrets.",
        )
