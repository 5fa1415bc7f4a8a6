"""Duplicates, contradictions and merging."""

import itertools

import pytest

from projmem import ProjectMemory
from projmem.model.contradiction import contradiction
from projmem.model.errors import InvalidInputError
from projmem.store.store import Store
from tests.support import ids

LESSON = "Run the database migrations before the seed script on a new checkout"
OPPOSED = [
    ("Retry the upload on 429", "Do not retry the upload on 429", "negation"),
    ("Always use the shared cache in CI", "Never use the shared cache in CI", "negation"),
    ("Enable the query cache in tests", "Disable the query cache in tests", "negation"),
    ("Enable verbose logging in staging", "Turn verbose logging off in staging", "negation"),
    ("The pool size is 20", "The pool size is 200", "number"),
    ("The request timeout is 30 seconds", "The request timeout is 30 minutes", "number"),
    ("The build needs Python 3.11", "The build needs Python 3.12", "version"),
    ("Call the billing API v2", "Call the billing API v3", "version"),
    ("Run migrations before the seed script", "Run migrations after the seed script", "order"),
    ("Build the image, then run the tests", "Run the tests, then build the image", "order"),
]


@pytest.mark.parametrize(("first", "second", "reason"), OPPOSED)
def test_opposed_memories_are_kept_warned_of_and_never_merged(hybrid, warnings, first, second, reason):
    hybrid.remember(first)
    assert hybrid.remember(second).similar[0].contradiction == reason
    assert any("Possible contradiction" in warning for warning in warnings)
    found = hybrid.consolidate(apply=True, threshold=0.5)
    assert (found.groups, [pair.reason for pair in found.contradictions]) == ([], [reason])
    assert len(hybrid.list()) == 2


@pytest.mark.parametrize(
    "pair",
    [
        ("Run migrations before the seed script", "Run the seed script after migrations"),
        ("Never push to main", "Don't push to main"),
        ("The limit is 1,000 rows", "The limit is 1000 rows"),
        ("Retry three times", "Retry 3 times"),
    ],
)
def test_rewordings_do_not_contradict(pair):
    assert contradiction(*pair) is None


def test_steps_in_another_order_are_a_contradiction(memory):
    memory.remember(LESSON, solution_pattern=["Stop the app", "Migrate", "Seed"])
    memory.remember(LESSON, solution_pattern=["Migrate", "Stop the app", "Tell the team"])
    found = memory.consolidate()
    assert (found.groups, [pair.reason for pair in found.contradictions]) == ([], ["order"])


def test_two_that_disagree_are_not_joined_through_a_third(hybrid):
    hybrid.remember(LESSON, importance=9)
    hybrid.remember_many([f"{LESSON} with {number} workers" for number in (2, 8)])
    found = hybrid.consolidate(threshold=0.7)
    assert [len(group.duplicates) for group in found.groups] == [1]


def test_merging_keeps_everything(project, hybrid, auth):
    target = hybrid.remember("Backups are nightly").id
    kept = hybrid.remember(
        {"description": LESSON, "context": "Found in CI"}, importance=8, tags="db", expires_in_days=9
    ).id
    other = hybrid.remember(
        {"description": LESSON + " too", "context": "Found locally", "related": [target, kept]},
        type="fix",
        tags="seed",
        labels="kind:bug",
        triggers="no such table",
        facts="Seeds need tables",
        anchors="src/auth.py::login",
        files="db/**",
    ).id
    fan = hybrid.remember("Fixtures live in one folder", related=other).id
    before = project.memory_files()
    assert ids(hybrid.consolidate().groups) == [kept]
    assert project.memory_files() == before
    hybrid.consolidate(apply=True)
    record = hybrid.get(kept)
    assert set(record.remembered_facts) == {"Seeds need tables", LESSON + " too", "Found locally"}
    assert (record.tags, record.labels, record.triggers) == (["db", "seed"], ["kind:bug"], ["no such table"])
    assert (record.anchors, record.scope) == (hybrid.get(other).anchors, {"files": ["db/**"]})
    assert (record.importance, record.expires_at, record.type) == (8, None, "fix")
    assert record.relationships == {"related": [{"id": target}, {"id": fan}], "supersedes": [other]}
    assert hybrid.get(other).status == "superseded"
    assert hybrid.consolidate(apply=True).groups == []


def test_scopes_statuses_and_dated_facts_are_never_mixed(project, memory):
    memory.remember(LESSON)
    memory.remember(LESSON, scope="local", facts="A private remark")
    memory.remember(LESSON, tags="old", status="stale")
    project.put("dated", LESSON, triple={"subject": "a", "predicate": "b", "object": "c"})
    assert memory.consolidate(apply=True).groups == memory.consolidate(scope="local").groups == []


def test_a_large_cluster_is_one_group(hybrid):
    hybrid.remember_many([{"description": LESSON, "tags": [f"t{number}"]} for number in range(40)])
    assert [len(group.duplicates) for group in hybrid.consolidate().groups] == [39]


def test_a_large_store_is_searched_by_cells(project, hybrid):
    words = ["".join(letters) for letters in itertools.product("bcdfgklmprz", "aeiou", "bdgkmpz", "aou")]
    for number in range(2100):
        text = " ".join(words[(number * step + number // 1155 * step**2) % 1153] for step in range(3, 15))
        project.put(f"m{number}", text + f" {words[number % 1155]}{words[number // 1155]}")
    project.put("one", LESSON)
    project.put("two", LESSON + " quickly")
    assert ids(hybrid.consolidate("two").groups) == ["one"]


@pytest.mark.parametrize("writes", range(6))
def test_a_run_that_stops_at_any_write_is_finished_by_the_next(project, memory, monkeypatch, writes):
    for topic in (LESSON, "The staging cluster restarts every night at midnight"):
        memory.remember_many([{"description": topic, "triggers": [f"{topic} {word}"]} for word in "abc"])
    write, done = Store.write, itertools.count()

    def dying(*args, **options):
        if next(done) == writes:
            raise KeyboardInterrupt
        return write(*args, **options)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Store, "write", dying)
        memory.consolidate(apply=True)
    assert len({trigger for entry in memory.list() for trigger in entry.memory.triggers}) == 6
    project.json("consolidate", "--apply")
    assert [len(entry.memory.triggers) for entry in memory.list()] == [3, 3]
    assert sum(b'"status": "superseded"' in data for data in project.memory_files().values()) == 4


@pytest.mark.parametrize("threshold", [0.1, 2, float("nan")])
def test_a_senseless_threshold_is_refused(memory, threshold):
    with pytest.raises(InvalidInputError, match=r"0\.5 to 1"):
        memory.consolidate(threshold=threshold)


def test_the_real_model_merges_a_rewording_and_no_opposites(project, real_model):
    with ProjectMemory(project.root) as memory:
        texts = [
            "Clear the session cache when a token is refreshed",
            "When refreshing a token, clear the cached session",
        ]
        saved = memory.remember_many([*texts, *(text for pair in OPPOSED for text in pair[:2])])
        found = memory.consolidate()
    (group,) = found.groups
    assert {group.id, *ids(group.duplicates)} == set(ids(saved[:2]))
    reported = [{pair.description, pair.other_description} for pair in found.contradictions]
    assert all({first, second} in reported for first, second, _ in OPPOSED)
    assert "Dry run" in project.run("consolidate").stdout


@pytest.mark.parametrize(
    ("first", "second", "groups"),
    [("src/client.py", "src/server.py", 0), ("staging", "production", 0), ("src/client.py", "client.py", 1)],
)
def test_lessons_about_different_things_are_not_duplicates(hybrid, first, second, groups):
    for name in (first, second):
        hybrid.remember(f"{LESSON} in {name}")
    assert len(hybrid.consolidate(threshold=0.7).groups) == groups
