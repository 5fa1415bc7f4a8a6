"""Whether a change touches what a lesson says."""

import pytest

from projmem.anchors.doubt import judge
from tests.support import Project

PUSH = """def push(branch, remote):
    check_clean(branch)
    name = branch.lower()
    # the remote may be slow
    run("git", "push", "--atomic", remote, name, timeout=30)
    record(branch, remote)
    return summary(branch)
"""


@pytest.mark.parametrize(
    ("lesson", "old", "new", "reason"),
    [
        ("push needs --atomic", '"--atomic", ', "", "`--atomic` is gone from `push`"),
        ("push gives up after 30 s", "30", "90", "`30` is gone from `push`"),
        ("push calls check_clean first", "check_clean", "verify", "`check_clean` is gone from `push`"),
        ("push checks that the tree is clean", "check_clean", "verify", "`check_clean` is gone from `push`"),
        ("push sends names in lower case", ".lower()", "", "`lower` is gone from `push`"),
        ("push calls check_clean first", "clean(branch)", "clean(None)", "a line with `check_clean` changed"),
        (
            "Never give --force in push",
            '"push", ',
            '"push", "--force", ',
            "`--force`, which the memory rules",
        ),
        ("push is slow", PUSH.partition("\n")[2], "    return api.send()\n", "most of `push` was rewritten"),
        ("Known bug: push can hang", "summary(branch)", "None", "may have fixed"),
        (
            "push calls check_clean first",
            "    check_clean",
            "    not check_clean",
            "a line with `check_clean`",
        ),
    ],
)
def test_doubt_is_high_when_the_change_touches_the_lesson(lesson, old, new, reason):
    found = judge(lesson, "git.py", "push", PUSH, PUSH.replace(old, new))
    assert (found.doubt, reason in found.reason) == ("high", True)


@pytest.mark.parametrize(
    ("lesson", "old", "new"),
    [
        ("push needs --atomic", "record(", "audit("),
        ("push needs --atomic", "    return", "    notify(remote)\n    return"),
        ("push needs --atomic", '"--atomic", ', '\n        "--atomic",\n        '),
        ("push waits, since the remote may be slow", "    # the remote may be slow\n", "    log()\n"),
        ("push checks that the tree is clean", "check_clean", "check_is_clean"),
        ("push passes dry_run to check_clean", "clean(branch)", "clean(branch, dry_run)"),
        ("push calls check_clean first", "clean(branch)", "clean(branch, remote)"),
        ("push sets --quiet; without --quiet it floods the log", '"push", ', '"push", "--quiet", '),
    ],
)
def test_doubt_is_low_when_it_does_not(lesson, old, new):
    assert judge(lesson, "git.py", "push", PUSH, PUSH.replace(old, new)).doubt == "low"


SEND = """def send(order):
    if not order:
        return None
    options.setdefault("debug", False)
    validate(order)
    charge(order)
    for attempt in range(3):
        log(attempt, quiet=True)
    return receipt(order, signed=True)
"""
SWAPPED = "validate(order)\n    charge(order)", "charge(order)\n    validate(order)"


@pytest.mark.parametrize(
    ("lesson", "old", "new", "doubt"),
    [
        ("send gives `None` for an empty cart", "return None", "raise Empty", "high"),
        ("send leaves debug false", "False", "True", "high"),
        ("send makes receipts with signed true", "signed=True", "signed=FLAG", "high"),
        ("send makes receipts with a true signature", "quiet=True", "quiet=FLAG", "low"),
        ("send tries three times", "range(3)", "range(10)", "high"),
        ("send tries two banks", "range(3)", "range(10)", "low"),
        ("send must validate before it may charge", *SWAPPED, "high"),
        ("send can validate and charge", *SWAPPED, "low"),
    ],
)
def test_constants_spelled_numbers_and_the_order_of_calls_count(lesson, old, new, doubt):
    assert judge(lesson, "shop.py", "send", SEND, SEND.replace(old, new)).doubt == doubt


@pytest.mark.parametrize(
    ("lesson", "doubt"),
    [
        ("Only start and prompt are in EVENTS", "high"),
        ("Keep prompt in EVENTS", "low"),
        ("EVENTS has start, prompt and stop", "low"),
    ],
)
def test_a_list_that_grows_outdates_a_lesson_that_gave_it_whole(lesson, doubt):
    old = 'EVENTS = [\n    "start",\n    "prompt",\n]'
    assert judge(lesson, "a.py", "EVENTS", old, old.replace("]", '    "stop",\n]')).doubt == doubt


@pytest.mark.parametrize(
    ("lesson", "doubt"), [("The CLI prints VERSION", "low"), ("VERSION stays below 2.0", "high")]
)
def test_a_new_version_number_matters_only_to_a_lesson_that_has_one(lesson, doubt):
    assert judge(lesson, "a.py", "VERSION", 'VERSION = "1.4.0"', 'VERSION = "2.1.0"').doubt == doubt


@pytest.mark.parametrize(("path", "mark"), [("git.py", "#"), ("git.ts", "//")])
def test_a_comment_at_the_end_of_a_line_is_not_code(path, mark):
    old = PUSH.replace("lower()", f"lower()  {mark} for Windows")
    assert judge("push works on Windows", path, "push", old, PUSH.replace("record", "audit")).doubt == "low"


@pytest.fixture
def lessons(project, memory):
    project.write("git.py", PUSH)
    project.commit()
    memory.remember("A push needs --atomic", anchors="git.py::push", id="atomic")
    memory.remember("A push calls check_clean first", anchors="git.py::push", id="clean")
    project.commit()


def test_the_commit_and_the_excerpt_are_those_that_touched_the_lesson(project, memory, lessons):
    text, commits = PUSH, []
    for old, new in (("summary", "report"), ('"--atomic", ', ""), ("branch.lower", "branch.casefold")):
        project.write("git.py", text := text.replace(old, new))
        project.commit()
        commits.append(project.git("rev-parse", "HEAD").stdout.strip())
    atomic, clean = memory.verify(["atomic", "clean"])
    assert (atomic.freshness, atomic.doubt, atomic.commit) == ("changed", "high", commits[1])
    assert '-run("git", "push", "--atomic"' in atomic.excerpt
    assert (clean.freshness, clean.doubt, clean.commit) == ("changed", "low", commits[0])


def test_low_doubt_is_barely_mentioned_but_still_fails_a_strict_run(project, memory, lessons):
    project.write("git.py", PUSH.replace('"--atomic", ', ""))
    hits = memory.recall("push")
    assert [(hit.id, hit.doubt) for hit in hits] == [("clean", "low"), ("atomic", "high")]
    assert hits[1].to_dict()["doubt_reason"] == "`--atomic` is gone from `push`"
    assert project.run("context", "push").stdout.count("In doubt: ") == 1
    assert "check_clean first" not in project.run("verify").stdout
    assert "check_clean first" in project.run("verify", "--all").stdout
    memory.confirm("atomic")
    strict = project.run("verify", "--strict")
    assert (strict.returncode, "check_clean first" in strict.stdout) == (1, True)


def test_verify_fits_two_screens_and_says_how_to_see_the_rest(project, memory):
    project.write("limits.py", "".join(f"LIMIT_{n} = 5\n" for n in range(40)))
    project.commit()
    memory.remember_many({"description": f"LIMIT_{n} is 5"} for n in range(40))
    project.write("limits.py", "".join(f"LIMIT_{n} = 66\n" for n in range(40)))
    lines = project.run("verify").stdout.splitlines()
    assert len(lines) < 80
    assert lines[-1].endswith("more: projmem verify --all")
    assert project.run("verify", "--all").stdout.count("[high doubt]") == 40


def test_without_the_old_code_doubt_rests_on_the_names_that_are_still_in_use(project, lessons, tmp_path):
    project.write("git.py", PUSH.replace('"--atomic", ', ""))
    project.write("CHANGES.md", "push no longer uses --atomic\n")
    project.commit()
    project.git("clone", "-q", "--depth=1", project.root.as_uri(), str(tmp_path / "shallow"))
    shallow = Project(tmp_path / "shallow")
    atomic, clean = shallow.json("verify", "atomic", "clean")
    assert (atomic["doubt"], clean["doubt"]) == ("high", "low")
    assert all("earlier code was not found" in each["reason"] for each in (atomic, clean))
    assert "For 2 it is a guess" in shallow.run("verify").stdout
    assert "low doubt" not in shallow.run("context", "push").stdout
    shallow.git("fetch", "-q", "--unshallow")
    assert shallow.json("verify", "atomic")[0]["reason"] == "`--atomic` is gone from `push`"


def test_a_few_of_many_files_may_go(project, memory):
    files = [f"part{n}.txt" for n in range(7)]
    for name in files:
        project.write(name, f"{name}\n")
    memory.remember("The parts are generated", files=files)
    project.commit()
    found = []
    for name in files[:3]:
        project.git("rm", "-q", name)
        project.commit()
        found += memory.verify()
    assert [(each.freshness, each.doubt) for each in found] == [("missing", "low")] * 2 + [
        ("missing", "high")
    ]
    assert found[2].anchors[2].commit == project.git("rev-parse", "HEAD").stdout.strip()


def test_a_review_lists_high_doubt_and_counts_low(project, memory, lessons):
    project.git("branch", "base")
    project.write("git.py", PUSH.replace('"--atomic", ', ""))
    project.commit()
    found = memory.review("base").affected
    assert [(each.id, each.doubt) for each in found] == [("atomic", "high"), ("clean", "low")]
    shown = project.run("review", "base").stdout
    assert "'--atomic' is gone" in shown
    assert "1 memory with changed code but low doubt" in shown
    assert "check_clean first" not in shown
    for flag in ("--all", "--strict"):
        assert "check_clean first" in project.run("review", "base", flag).stdout


def test_a_review_calls_a_renamed_symbol_moved(project, memory, lessons):
    project.git("branch", "base")
    project.write("git.py", PUSH.replace("def push", "def publish"))
    project.commit()
    assert {(each.change, each.doubt) for each in memory.review("base").affected} == {("moved", None)}
