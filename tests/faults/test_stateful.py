"""After any mix of commands, hand edits and branch switches, warm caches answer as a new one does."""

import json
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from projmem import ProjectMemory, ProjmemError
from tests.support import Project, WordEmbedder

TEXTS = st.lists(st.sampled_from(["pool", "leak", "retry", "cache", "port"]), min_size=1, max_size=4).map(
    " ".join
)
IDS = st.sampled_from(["one", "two", "six", "ten"])


def opened(root, **options):
    return ProjectMemory(root, embedder=WordEmbedder(), on_warning=lambda message: None, **options)


def answers(memory):
    hits = [
        memory.recall("pool retry cache", mode=mode, log=False) for mode in ("keyword", "vector", "hybrid")
    ]
    entries = memory.list(status="all", include_archived=True)
    return (
        [[(hit.id, round(hit.score, 4)) for hit in each] for each in hits],
        sorted(
            (entry.id, entry.archived, entry.status, json.dumps(entry.memory.to_dict())) for entry in entries
        ),
        memory.stats(),
    )


class Machine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp()).resolve()
        self.project = Project.create(self.folder / "project")
        self.project.commit()
        self.project.git("branch", "topic")
        self.scanning, self.watching = opened(self.project.root), opened(self.project.root, watch=True)

    def teardown(self):
        self.scanning.close()
        self.watching.close()
        shutil.rmtree(self.folder)

    @rule(key=IDS, text=TEXTS, old=st.none() | IDS)
    def add(self, key, text, old):
        with suppress(ProjmemError):
            self.scanning.remember(text, id=key, supersedes=old)

    @rule(
        key=IDS,
        patch=TEXTS | st.sampled_from([{"status": "wrong"}, {"status": "active"}, {"tags": ["port"]}]),
    )
    def update(self, key, patch):
        with suppress(ProjmemError):
            self.watching.update(key, patch)

    @rule(key=IDS, action=st.sampled_from(["forget", "restore", "delete"]))
    def remove(self, key, action):
        with suppress(ProjmemError):
            getattr(self.scanning, action)(key)

    @rule(key=IDS, text=TEXTS | st.just(""), old=st.lists(IDS, max_size=1))
    def edit_by_hand(self, key, text, old):
        self.project.put(key, text, relationships={"supersedes": old})

    @rule(folder=st.sampled_from(["active", ".cache"]))
    def remove_a_folder(self, folder):
        shutil.rmtree(self.project.store / folder, ignore_errors=True)

    @rule(branch=st.sampled_from(["main", "topic"]))
    def switch(self, branch):
        self.project.commit()
        self.project.git("switch", "-q", branch)

    @rule()
    def index(self):
        self.scanning.index()

    @invariant()
    def warm_equals_new(self):
        copy = self.folder / "copy"
        shutil.copytree(self.project.store, copy / ".project-memory", ignore=shutil.ignore_patterns(".cache"))
        with opened(copy) as new:
            expected = answers(new)
        shutil.rmtree(copy)
        # The two share a catalog, so the watcher reads first: a scan would cover for what it missed.
        assert answers(self.watching) == expected
        assert answers(self.scanning) == expected


def test_warm_caches_answer_as_a_new_one_does():
    examples = max(settings().max_examples // 10, 10)
    run_state_machine_as_test(Machine, settings=settings(max_examples=examples, stateful_step_count=25))
