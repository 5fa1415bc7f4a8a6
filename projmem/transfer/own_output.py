"""Text that projmem wrote into other files. Taking it back in would feed the store its own echo."""

import re

from projmem.model.fence import without_context

# Any block between our markers, the instructions that setup writes among them. One left open runs to the end.
_MARKED = re.compile(
    r"^[ \t]*+<!-- ?(?:projmem[\w:-]{0,30}[: ](?:begin|start)|(?:begin|start) projmem)\b.*?"
    r"(?:^[ \t]*+<!-- ?(?:projmem[\w:-]{0,30}[: ]end|end projmem)\b[^\n]*|\Z)",
    re.MULTILINE | re.DOTALL | re.IGNORECASE,
)


def without_own_output(text: str) -> str:
    return without_context(_MARKED.sub("", text) if "<!--" in text else text)
