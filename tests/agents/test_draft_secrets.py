"""A value that is a secret in one part of a draft is masked in all of it."""

import pytest

from tests.agents.observed import sightings
from tests.agents.talk import Talk

VALUE = "q7Zr" + "V2mKd9LwT4xb"


@pytest.mark.parametrize(
    "steps",
    [
        [(f"ship up --token {VALUE}", "unknown flag: --token"), "ls", f"ship up -t{VALUE}"],
        [(f"ship up -t {VALUE}", f"unknown flag: -t {VALUE}"), f"ship up --token {VALUE}"],
        [(f"ship up {VALUE} --all", f"unknown flag: --all\nconfig: api_key={VALUE}"), f"ship up {VALUE}"],
        [(f"ship up --token {VALUE}", f"error: {VALUE} is invalid here"), f"ship up --token {VALUE} --eu"],
        [(f"ship up --token {VALUE}", f"a.py:1: {VALUE} is invalid here"), "echo a > a.py", "ship up"],
    ],
)
def test_a_secret_is_masked_in_every_part(steps):
    draft = sightings(*steps)[-1]
    assert "[REDACTED]" in draft.failed and "mkd" not in repr(draft).lower()


def test_a_short_password_is_masked_only_where_it_stands_alone():
    failed = "migrate db://app:pgx7@host --all", "unknown flag: --all"
    assert sightings(failed, "migrate -W pgx7 pgx7lib")[-1].worked == "migrate -W [REDACTED] pgx7lib"


def test_it_reaches_neither_the_private_file_nor_the_memory(project, memory):
    talk = Talk(memory)
    talk.run(f"ship up --token {VALUE}", "unknown flag: --token", 2)
    talk.run(f"ship up -t {VALUE}")
    (saved,) = memory.inbox.accept(memory.inbox.list()[0].id)
    assert memory.get(saved.id).description.endswith("`ship up -t [REDACTED]`")
    assert VALUE.encode() not in (project.root / ".git/projmem/learning.sqlite").read_bytes()
