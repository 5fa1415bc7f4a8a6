"""One reader a format. The first that claims a file reads it, so the specific come before the general."""

from projmem.transfer.formats import (
    adr,
    agents_md,
    claude_memory,
    claude_rules,
    copilot,
    cursor,
    markdown,
    mcp_memory,
    mulch,
    own_export,
    own_store,
    pact,
    persistentmind,
    pmc,
    serena,
    transcript,
)

FORMATS = {
    module.FORMAT.name: module.FORMAT
    for module in (
        *(own_export, own_store, persistentmind, pact, pmc, mulch, mcp_memory, transcript),
        *(cursor, copilot, claude_rules, serena, agents_md, claude_memory, adr, markdown),
    )
}
