"""Finding credentials in text. Every pattern is bounded, so a scan is linear in the text."""

import hashlib
import re
from collections.abc import Iterable, Iterator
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
    | xai-[A-Za-z0-9]{40,255} | dckr_pat_[\w-]{24,64} | hvs\.[\w-]{24,255}
    | discord(?:app)?\.com/api/webhooks/\d{15,22}/[\w-]{50,100}
    | eyJ[\w-]{10,512}\.eyJ[\w-]{10,4096}\.[\w-]{10,1024}
    )""",
    re.VERBOSE | re.ASCII,
)
# The rest are compiled on first use, which most texts, and so most runs, never come to.
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?P<body>(?:[\w\s+/=:,\\.]|-(?!----))*+)"
    r"(?:-----END [A-Z ]{0,40}-----)?"
)
_URL_PASSWORD = r"://[^\s/:]{0,128}:(?!\d+[?#])([^\s/@]{1,256})@(?!sha256:)[\w\[]"
_AUTHORIZATION = r"(?i)\b(?:bearer|authorization: ?(?:basic|token)) ([\w.~+/=-]{20,2048})"
_PASSWORD_IN_CODE = (
    r"""--password[ ]["']?([^\s"'`]{6,256})"""
    r"""|\bmysql(?:dump|admin)?\b[^\n]{0,200}?[ ]-p["']?([^\s"'`]{6,256})"""
    r"""|\bcurl\b[^\n]{0,200}?[ ](?:-u|--user)[ ]["']?[^\s:]{1,64}:([^\s"'`]{6,256})"""
    r"""|(?:PASSWORD|(?i:with[ ]password|identified[ ]by))[ ]'([^\s']{6,256})'"""
    r"""|<(?i:password)>([^\s<]{6,256})</"""
)
_ASSIGNMENT = r"""(?ix)
    (?: (?P<password>pass(?:word|wd|phrase) | (?<![a-z])pwd | (?-i:(?<=_)PASS|\bPASS(?==))
            | (?:db|smtp|mail|ftp|admin|root|user|auth|default|redis|mysql|pg)_pass)
      | secret | (?<!page_)(?<!page)token
      | (?:api|access|secret|private|account|signing|encryption|master)[_ -]?key
      | (?P<any_key>(?-i:(?<=_)(?<!PUBLIC_)(?<!CACHE_)(?<!GPG_)KEY))
    ) (?:_(?:base|prod|production|staging|dev|test|\d{1,2}))?
    (?:\\?["']\]? | ` | \*\*)? (?::[ ]str(?:ing)?(?=[ ]?=))? [ \t]{0,8}
    (?P<sign>=> | := | [:=\uff1a] | (?<=[ ])(?:for[ ](?:[\w.-]{1,40}[ ]){1,4})?is[ ])
    (?:\*\*(?=[ ]))? [ \t]{0,8}
    (?:(?P<quote>\\?["'`])(?P<quoted>[^"'`\n]{1,256})(?P=quote) | (?P<bare>[^\s"'`,;]{1,256}))
"""
_PLACEHOLDER = (
    r"^[$<{\[(*=/~.…]|^%(?![0-9A-F]{2}[^%]*$)|\.\.\.|\*\*\*"
    r"|(?i:xxx|your|example|placeholder|redacted|changeme|dummy)"
    r"|^(?i:(?:user|my)?pass(?:word|wd)?|pwd?|secret|token|none|null|true|false|str(?:ing)?|undefined|required)$"
    r"|^[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$"
)
_CODE = (
    r"^[A-Za-z_][\w.:]*[(\[<]|^[A-Za-z_]+(?:\.[A-Za-z_]\w*)+$|^[a-z]+(?:_[a-z]+)+(?:$|=)|^\w+://|^[a-z-]+/[a-z]"
    r"|^[a-z][A-Za-z]*Password$|^![a-z]+$"
)
# Sizes, algorithms and vaults: what is said of a secret.
_JARGON = (
    r"(?i)\d+[-+]?[a-z]+(?:-[a-z]+)*|\d\d?-\d\d?\d?"
    r"|(?:sha|md|aes|rsa|ed|secp|base|utf|argon|bcrypt|pbkdf|oauth|rs|hs)-?\d+[a-z]*\d?(?:-[a-z]+\d*)*"
)
_SEAM = r"[-_./\\:]+|(?<=[a-z\d])(?=[A-Z][a-z]{2})"
_WORD = r"(?:[A-Za-z][a-z]{0,15}|[A-Z]{2,12})\d{0,5}|[a-z]?\d{1,4}[a-z]?|"


class Finding(NamedTuple):
    field: str
    kind: str
    fingerprint: str


def _is_name(value: str) -> bool:
    """Words joined together, as in `prod-db-v2`, `auth0Token` or `keys/server2.pem`."""
    parts = re.split(_SEAM, value)
    return len(parts) > 1 and all(re.fullmatch(_WORD, part) for part in parts)


def _is_mixed(value: str) -> bool:
    return bool(re.search(r"\d", value) and re.search("[A-Za-z]", value)) and not re.fullmatch(_JARGON, value)


def _is_literal(found: re.Match[str]) -> bool:
    """Whether an assignment gives the secret itself, rather than code, prose or a variable's name."""
    quoted = found["quoted"]
    value = quoted or found["bare"].rstrip(".)")
    is_mixed, is_name = _is_mixed(value), _is_name(value)
    if is_mixed and not is_name and re.fullmatch(r"(?=.*[A-Z])[A-Za-z0-9+/]{40}", value):
        return "EXAMPLE" not in value  # an AWS secret key, whose slashes can make it look like a path
    if re.search(_PLACEHOLDER, value) or (not quoted and re.search(_CODE, value)) or value != value.strip():
        return False
    is_unspaced = found["sign"] == "=" and " " not in found[0]
    if found["any_key"]:
        return len(value) >= 20 and is_mixed and not is_name and " " not in value
    if not found["password"]:
        # A secret made of words is taken for one only where a program would read it.
        if is_name and not (is_mixed and (quoted or (is_unspaced and found[0][0].isupper()))):
            return False
        is_opaque = len(value) >= 20 and value not in (value.lower(), value.upper())
        return " " not in value and len(value) >= 8 and (is_mixed or is_opaque)
    if found["sign"].endswith(" "):
        return len(value) >= 6 and is_mixed
    if quoted:
        return len(value) >= 4 and not re.search(r" (?:is|must|be|not) ", value)  # a form's error message
    is_word = value.replace("-", "").isalpha() or re.fullmatch(_JARGON, value)
    return len(value) >= 4 and (is_unspaced or not is_word)


def _names_a_format(found: re.Match[str]) -> bool:
    """A private key's first line within a sentence, with no key after it."""
    after = found.string[found.start("body") : found.end() + 200]
    return bool(re.match(r"""[ ,.`"')]""", after)) and not re.search(r"MII|[A-Za-z0-9+/]{20}", after)


def _spans(text: str) -> Iterator[tuple[str, int, int]]:
    lowered = text.lower()

    def matches(pattern: str, *cues: str) -> Iterable[re.Match[str]]:
        return re.finditer(pattern, text) if any(cue in lowered for cue in cues) else ()

    for found in _PROVIDER_KEY.finditer(text):
        if "-your-" not in found[0]:
            yield "a provider key or token", *found.span()
    for found in matches(_PRIVATE_KEY, "-----begin"):
        if not _names_a_format(found):
            yield "a private key", *found.span()
    for found in matches(_URL_PASSWORD, "://"):
        if not re.search(_PLACEHOLDER, found[1]):
            yield "a password in a URL", *found.span(1)
    for found in matches(_AUTHORIZATION, "bearer", "authorization"):
        if re.search(r"\d", found[1]) and not (re.search(_PLACEHOLDER, found[1]) or _is_name(found[1])):
            yield "an access token", *found.span(1)
    for found in matches(_PASSWORD_IN_CODE, "password", "mysql", "curl", "identified"):
        group = found.lastindex or 0
        if _is_mixed(found[group]) and not re.search(_PLACEHOLDER, found[group]):
            yield "a password in a command", *found.span(group)
    for found in matches(_ASSIGNMENT, "pass", "pwd", "secret", "token", "key"):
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
