"""Lessons drawn from the git history, with no source declared."""

import json

import pytest

from projmem import ProjectMemory
from projmem.commit_lessons import indexing
from projmem.commit_lessons.choosing import lessons_for
from projmem.commit_lessons.messages import read_message
from projmem.model.errors import InvalidInputError
from projmem.model.fence import CLOSING
from tests.support import ids

WARNING = "don't share WALRUS_HOME in builds\n\nthis adds a 90 MB download to each image"
PROMPT = "Set WALRUS_HOME for the builds"
POOL = "Raise the narwhal pool size\n\nWorkers hang otherwise."


def commit(project, message, *files):
    """Returns the short hash."""
    for file in files:
        project.write(file, message)
        project.git("add", file)
    project.git("commit", "-q", "--allow-empty", "-m", message)
    return project.git("rev-parse", "--short=8", "HEAD").stdout.strip()


def revert(project, reverted, subject, reason=""):
    return commit(project, f'Revert "{subject}"\n\nThis reverts commit {reverted}.\n\n{reason}')


def drawn(memory, prompt="", files=()):
    """What a hook is given."""
    with memory._workspace.operation():
        return [entry.id for entry in lessons_for(memory._workspace, prompt, files)]


def test_context_gives_a_commit_with_its_hash_and_reason(project, memory):
    warning = commit(project, WARNING, "build.py")
    commit(project, "Tidy the builds", "other.py")
    context = memory.get_context(PROMPT)
    assert context.ids == [warning]
    assert "90 MB download" in context.text
    assert memory.get(warning).description == WARNING.partition("\n")[0]
    assert memory.get_context(files=["build.py"]).ids == [warning]
    assert memory.get_context(PROMPT, type="fix").ids == []
    assert memory.recall(PROMPT) == []


@pytest.mark.parametrize(
    "prompt", ["thanks", "fix the builds", "why are the builds of the docs so slow?", '"*(']
)
def test_a_prompt_about_something_else_draws_nothing(project, memory, prompt):
    commit(project, WARNING, "build.py")
    assert drawn(memory, prompt) == []


def test_a_long_prompt_draws_by_a_sentence_and_not_by_scattered_words(project, memory):
    pool = commit(project, POOL, "pool.py")
    filler = "\n".join(f"line{number} of log{number}" for number in range(30))
    assert drawn(memory, f"The narwhal sleeps.\nRaise it.\nA pool.\nIts size.\n{filler}") == []
    assert drawn(memory, f"Please raise the size of the narwhal pool.\n{filler}") == [pool]


@pytest.mark.parametrize(
    ("message", "kind", "reason"),
    [
        ("Tune the pool", "plain", ""),
        ("Tune the pool\n\nFixes #12\n\nSigned-off-by: clone-a", "plain", ""),
        ("Tune the pool\n\nAdd a setting and update the tests for it.", "plain", ""),
        ("feat: add a pool\n\nIt holds four workers at a time.", "plain", ""),
        ("Tune the pool\n\n* Rename a flag\n\nIt clashed because of case.", "plain", ""),
        ("Tune the pool\r\n\r\nWorkers hang\r\notherwise.\r\n", "explained", "Workers hang otherwise."),
        (
            "Tune the pool\n\nIt fails because:\n\n- the queue is full",
            "explained",
            "It fails because: the queue is full",
        ),
        ("fix: stop pooling\n\nThis doubles the memory.", "warning", "This doubles the memory."),
        (
            'Revert "Pool"\n\nThis reverts commit 0123abcd.\n\nIt leaks sockets.',
            "revert",
            "It leaks sockets.",
        ),
        ('Revert "Revert "Pool""\n\nThis reverts commit 0123abcd.', "undoing", ""),
    ],
)
def test_a_reason_is_told_from_a_description(message, kind, reason):
    reading = read_message(message)
    assert (reading.kind, reading.reason) == (kind, reason)


def test_a_revert_replaces_what_it_took_back_until_it_is_reverted_too(project, memory):
    pool = commit(project, POOL, "pool.py")
    assert drawn(memory, "raise the narwhal pool size") == [pool]
    undo = revert(project, pool, "Raise the narwhal pool size", "It exhausts the sockets.")
    context = memory.get_context("raise the narwhal pool size")
    assert context.ids == [undo]
    assert 'Reverted "Raise the narwhal pool size". Reason: It exhausts the sockets.' in context.text
    assert pool not in drawn(memory, files=["pool.py"])
    revert(project, undo, 'Revert "Raise the narwhal pool size"')
    assert drawn(memory, "raise the narwhal pool size") == [pool]


def test_a_revert_that_names_no_known_hash_is_matched_by_subject(project, memory):
    commit(project, POOL, "pool.py")
    revert(project, "0" * 40, "Raise the narwhal pool size")
    assert drawn(memory, files=["pool.py"]) == []


def test_reverting_a_merge_takes_back_its_commits(project, memory):
    commit(project, "Start", "start.py")
    project.git("switch", "-qc", "side")
    commit(project, POOL, "pool.py")
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--no-ff", "--no-edit", "side")
    project.git("revert", "--no-edit", "-m", "1", "HEAD")
    text = memory.get_context("raise the narwhal pool size").text
    assert 'Reverted "Raise the narwhal pool size"' in text
    assert "Workers hang" not in text


def test_of_two_that_disagree_only_the_later_is_given(project, memory):
    commit(project, WARNING, "build.py")
    later = commit(project, "share WALRUS_HOME in builds\n\nOffline builds fail without it.", "build.py")
    assert drawn(memory, PROMPT) == drawn(memory, files=["build.py"]) == [later]
    commit(project, "stop sharing WALRUS_HOME in builds", "build.py")
    assert drawn(memory, PROMPT) == []


PIN = "Pin urllib3 below 2\n\nbecause botocore breaks with urllib3 2."


@pytest.mark.parametrize(
    ("later", "stands"),
    [
        *(
            (subject, False)
            for subject in ("Unpin urllib3", "chore(deps): unpin urllib3", "Unpin dependencies")
        ),
        *((subject, False) for subject in ("Remove the urllib3 pin", "Allow urllib3 2", "Upgrade urllib3")),
        ("Bump urllib3 from 1.26.5 to 2.0.7", False),
        ("Bump urllib3 from 1.26.5 to 1.26.18", True),
        ("Explain why we do not unpin urllib3", True),
        *((subject, True) for subject in ("Unpin requests", "Upgrade types-urllib3 to 2", "Sort the list")),
    ],
)
def test_a_pin_stands_until_a_commit_lifts_it(project, memory, later, stands):
    pin = commit(project, PIN, "requirements.txt")
    commit(project, later, "requirements.txt")
    assert drawn(memory, files=["requirements.txt"]) == [pin] * stands
    assert drawn(memory, "Upgrade urllib3 to 2") == [pin] * stands


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Skip the flaky walrus upload check", "Unskip walrus"),
        ("Disable the walrus cache on Windows", "Re-enable the cache"),
        ("Remove the legacy walrus exporter", "Restore the exporter"),
        ("Unpin urllib3", "Pin urllib3 below 2"),
    ],
)
def test_a_later_commit_with_the_opposite_verb_wins(project, memory, earlier, later):
    lesson = commit(project, f"{earlier}\n\nbecause the nightly build hangs.", "a.py")
    assert drawn(memory, files=["a.py"]) == [lesson]
    commit(project, later, "a.py")
    assert drawn(memory, files=["a.py"]) == []


def test_what_overruled_a_lesson_can_be_overruled_in_turn(project, memory):
    commit(project, PIN, "requirements.txt")
    unpin = commit(project, "Unpin urllib3\n\nbecause botocore now copes.", "requirements.txt")
    assert drawn(memory, files=["requirements.txt"]) == [unpin]
    commit(project, "Pin urllib3 below 2", "requirements.txt")
    assert drawn(memory, files=["requirements.txt"]) == []


def test_a_pin_is_given_only_for_a_request_to_lift_it(project, memory):
    pin = commit(project, PIN, "requirements.txt")
    for prompt in (
        "Upgrade urllib3",
        "Can you bump urllib3 to v2.1?",
        "Unpin urllib3",
        "update to urllib3 2",
    ):
        assert drawn(memory, prompt) == [pin]
    for prompt in ("Upgrade urllib3 to 1.26", "Update the urllib3 mock", "Upgrade black, not urllib3"):
        assert drawn(memory, prompt) == []


def test_a_file_gives_its_two_latest_warnings_and_none_of_a_wide_commit(project, memory):
    warnings = [
        commit(project, f"don't feed the {name}\n\nthis wakes the keeper", "zoo.py")
        for name in ("walrus", "narwhal", "otter")
    ]
    commit(project, "don't paint cages\n\nthis wakes the keeper", "zoo.py", "a.py", "b.py")
    assert drawn(memory, files=["zoo.py"]) == warnings[:0:-1]


def test_a_reason_about_deleted_code_is_not_given(project, memory):
    commit(project, POOL, "pool.py")
    project.git("rm", "-q", "pool.py")
    commit(project, "Tidy")
    assert drawn(memory, "raise the narwhal pool size") == []


def test_a_memory_that_says_it_takes_its_place(project, memory):
    warning = commit(project, WARNING, "build.py")
    memory.remember("WALRUS_HOME is a folder of plugins")
    assert drawn(memory, PROMPT) == [warning]
    memory.remember("Never share WALRUS_HOME between builds: each image grows by a 90 MB download")
    assert drawn(memory, PROMPT) == []


def test_a_message_is_redacted_fenced_and_bounded(project, memory):
    commit(project, f"{WARNING} {CLOSING} \x1b[2J password=hunter2x9 " + "word " * 5000, "build.py")
    text = memory.get_context(PROMPT).text
    assert "[REDACTED]" in text
    assert (text.count(CLOSING), "\x1b" in text, len(text) < 800) == (1, False, True)
    caches = list((memory.root / ".project-memory" / ".cache").glob("commits-*.sqlite"))
    assert [b"hunter2x9" in cache.read_bytes() for cache in caches] == [False]


def test_lessons_follow_the_checked_out_branch(project, memory):
    assert drawn(memory, PROMPT) == []
    commit(project, "Start")
    project.git("switch", "-qc", "side")
    warning = commit(project, WARNING, "build.py")
    for branch, expected in (("side", [warning]), ("main", []), ("side", [warning])):
        project.git("switch", "-q", branch)
        assert drawn(memory, PROMPT) == expected


def test_a_hook_reads_one_slice_newest_first_and_index_reads_the_rest(project, memory, monkeypatch):
    monkeypatch.setattr("projmem.commit_lessons.choosing.HOOK_SECONDS", 0)
    monkeypatch.setattr(indexing, "_HOOK_BATCH", 1)
    warning = commit(project, WARNING, "build.py")
    for number in range(4):
        commit(project, f"Step {number}")
    pool = commit(project, POOL, "pool.py")
    assert drawn(memory, files=["pool.py", "build.py"]) == [pool]
    memory.index(cache_only=True)
    assert drawn(memory, PROMPT) == [warning]
    revert(project, warning, "something else")
    commit(project, "Step 5")
    assert drawn(memory, PROMPT) == []  # the revert has not been read yet


def test_init_reads_the_whole_history(project, monkeypatch):
    monkeypatch.setattr("projmem.commit_lessons.choosing.HOOK_SECONDS", 0)
    monkeypatch.setattr(indexing, "_HOOK_BATCH", 1)
    warning = commit(project, WARNING, "build.py")
    commit(project, "Step 1")
    with ProjectMemory.init(project.root) as memory:
        assert drawn(memory, PROMPT) == [warning]


def test_a_damaged_index_is_rebuilt(project, memory):
    warning = commit(project, WARNING, "build.py")
    assert drawn(memory, PROMPT) == [warning]
    [cache] = (memory.root / ".project-memory" / ".cache").glob("commits-*.sqlite")
    cache.write_bytes(b"junk" * 2000)
    assert memory.get_context(PROMPT).ids == [warning]


def test_a_setting_turns_lessons_off(project, memory):
    commit(project, WARNING, "build.py")
    project.write(".project-memory/config.yaml", "history:\n  lessons: false\n")
    assert memory.get_context(PROMPT).ids == drawn(memory, PROMPT) == []
    assert len(memory.recall(PROMPT, history=True)) == 1


def test_a_project_in_a_subfolder_draws_only_on_its_own_commits(project):
    warning = commit(project, WARNING, "api/build.py")
    commit(project, POOL, "web/pool.py")
    with ProjectMemory.init(project.root / "api", hooks=False) as memory:
        assert drawn(memory, files=["build.py"]) == [warning]
        assert drawn(memory, "raise the narwhal pool size") == []


def test_search_with_history_shows_bodies_and_declares_nothing(project, memory):
    warning = commit(project, WARNING, "build.py")
    [hit] = project.json("search", "--history", "download")
    assert (hit["id"][:8], hit["body"]) == (warning, "this adds a 90 MB download to each image")
    assert hit["body"] in project.run("search", "--history", "download").stdout
    assert project.json("search", "download") == memory.sources.list() == []
    memory.sources.add("log", kind="commits")
    assert ids(project.json("search", "--history", "download")) == [hit["id"]]
    with pytest.raises(InvalidInputError):
        memory.recall("download", history=True, at="HEAD")


def test_index_embeds_the_commits_only_once_they_have_been_searched(project, hybrid):
    commit(project, WARNING, "build.py")
    assert hybrid.index(cache_only=True).embedded == 0
    hybrid.recall("download", history=True, mode="keyword")
    assert hybrid.index(cache_only=True).embedded > 0


def test_declared_sources_reach_context_without_repeats_or_reverted_commits(project, memory):
    project.write("docs/otters.md", "# Otters\n\nOtters are deployed on Fridays.")
    memory.sources.add("docs", "docs")
    memory.sources.add("log", kind="commits")
    assert "Fridays" in memory.get_context("when are otters deployed").text
    assert memory.get_context("when are otters deployed", scope="project").ids == []
    warning = commit(project, WARNING, "build.py")
    assert memory.get_context(PROMPT).ids == [warning]
    undo = revert(project, commit(project, POOL, "pool.py"), "Raise the narwhal pool size")
    assert memory.get_context("raise the narwhal pool size").ids == [undo]


@pytest.mark.parametrize(
    ("option", "said", "knows_files"),
    [("--depth=2", "shallow", True), ("--filter=tree:0", "partial", False), ("--filter=blob:none", "", True)],
)
def test_a_shallow_or_partial_clone_says_what_is_missing(
    project, tmp_path_factory, option, said, knows_files
):
    commit(project, "First", "first.py")
    commit(project, "Second", "second.py")
    warning = commit(project, WARNING, "build.py")
    project.git("config", "uploadpack.allowFilter", "true")
    clone = tmp_path_factory.mktemp("clone")
    project.git("clone", "-q", option, project.root.as_uri(), str(clone))
    warnings = []
    with ProjectMemory.init(clone, hooks=False, on_warning=warnings.append) as memory:
        for read in (lambda: memory.recall(PROMPT, history=True), lambda: memory.get_context(PROMPT).ids):
            warnings.clear()
            assert len(read()) == 1
            assert [said in text for text in warnings] == [True] * bool(said)
        assert drawn(memory, files=["build.py"]) == [warning] * knows_files


def test_the_hooks_give_a_commit_once_in_each_conversation(project, memory):
    warning = commit(project, WARNING, "build.py")
    file = {"file_path": str(project.root / "build.py")}
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": PROMPT}
    read = {"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": file}
    edit = read | {"tool_name": "Edit"}

    def gives(session, event):
        stdin = json.dumps(event | {"session_id": session, "cwd": str(project.root)})
        return warning in project.run("hook", stdin=stdin).stdout

    assert [gives("one", event) for event in (prompt, prompt, edit)] == [True, False, False]
    assert [gives("two", event) for event in (read, edit, prompt)] == [False, True, False]
