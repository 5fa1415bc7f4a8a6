"""Which errors in the code are lessons, in the formats that tools print by default."""

import pytest

from tests.agents.observed import sightings
from tests.agents.talk import Talk

RUFF = """{rule} [*] {message}
  --> src/job.py:12:5
   |
12 |     raise ValueError("invalid job")
   |     ^^^^^
   |
help: Change it

Found 1 error."""
ESLINT = """
/app/src/job.ts
   2:1  warning  Unexpected console statement  no-console
  14:7  error    {message}  {rule}

✖ 2 problems (1 error, 1 warning)"""
RUSTC = "error: {message}\n --> src/job.rs:3:5\n  |\n3 |     x\n  |\n{note}\nerror: could not compile `job`"
CLIPPY = "  = help: for further information visit https://example.test/rust-clippy/master/index.html#ptr_arg"


def mended(output, file):
    return [(each.key, each.files) for each in sightings(("check", output), f"echo x > {file}", "check")]


@pytest.mark.parametrize(
    ("output", "file", "rule"),
    [
        (RUFF.format(rule="UP006", message="Use `list` instead of `List`"), "src/job.py", "UP006"),
        (RUFF.format(rule="S101", message="Use of `assert` detected"), "src/job.py", "S101"),
        (ESLINT.format(rule="eqeqeq", message="Expected '===' and instead saw '=='"), "src/job.ts", "eqeqeq"),
        (ESLINT.format(rule="@a/no-any", message="Unexpected any"), "src/job.ts", "@a/no-any"),
        (RUSTC.format(message="writing `&Vec` instead of `&[_]`", note=CLIPPY), "src/job.rs", "ptr_arg"),
        ("a.py:1: error: Function lacks an annotation  [no-untyped-def]", "a.py", "no-untyped-def"),
    ],
)
def test_a_linters_error_counts_by_its_rule(output, file, rule):
    assert mended(output, file) == [(rule, (file,))]


@pytest.mark.parametrize(
    ("output", "file"),
    [
        (RUFF.format(rule="F821", message="Undefined name `job`"), "src/job.py"),
        (ESLINT.format(rule="", message="Parsing error: ')' is required"), "src/job.ts"),
        (RUSTC.format(message="cannot find macro `prnt` in this scope", note=""), "src/job.rs"),
        ("Job.cs(4,9): error CS0029: Cannot convert 'int' to 'string' [App.csproj]", "Job.cs"),
        ("Job.java:4: error: incompatible types: int cannot be converted to String", "Job.java"),
        ("job.c:4:9: error: too few arguments to function 'run'", "job.c"),
        ("job.ts(4,9): error TS7006: Parameter 'x' implicitly has an 'any' type.", "job.ts"),
        ('job.py:4: error: "Job" has no attribute "nme"  [attr-defined]', "job.py"),
        ('job.py:4:9 - error: "nme" is not a known attribute (reportAttributeAccessIssue)', "job.py"),
    ],
)
def test_a_slip_of_syntax_or_type_is_no_lesson(output, file):
    assert mended(output, file) == []


@pytest.mark.parametrize(
    ("output", "file"), [(RUFF, "src/job.py"), (ESLINT, "src/job.ts")], ids=["ruff", "es"]
)
def test_the_accepted_draft_is_recalled_by_the_same_format(memory, output, file):
    output = output.format(rule="DTZ005", message="The clock is read without a time zone")
    for talk in (Talk(memory), Talk(memory)):
        talk.run("make lint", output, 1)
        talk.edit(file)
        talk.run("make lint")
    (saved,) = memory.inbox.accept(memory.inbox.list()[0].id, "Pass a time zone.")
    assert Talk(memory).run("make lint", output, 1).ids == [saved.id]
