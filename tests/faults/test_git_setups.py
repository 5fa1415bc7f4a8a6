"""Sparse checkouts, and a git that is missing, too old or distrustful: the error names the real cause."""

import os
import shutil

import pytest

DISTRUSTED = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
CODE = "def f():\n    return 'one value of some length'\n"


@pytest.fixture(autouse=True)
def committed(project, memory):
    project.write("src/a.py", CODE)
    project.write("src/notes.md", "text")
    project.write("lib/b.py", "x = 1\n")
    memory.remember("About the walrus", anchors="src/a.py::f", files=["src", "src/notes.md"])
    memory.index()
    project.commit()


@pytest.mark.parametrize("command", ["search walrus", "init", "index"])
@pytest.mark.parametrize(
    "cone", ["lib", "--sparse-index lib", ".project-memory/archive", "--no-cone /* !active/"]
)
def test_a_store_outside_a_sparse_checkout_is_named_and_left_alone(project, command, cone):
    project.git("sparse-checkout", "set", *cone.split())
    done = project.run("--json", *command.split())
    assert "SPARSE_CHECKOUT" in done.stdout + done.stderr
    assert done.returncode == 1 and "git sparse-checkout add .project-memory" in done.stdout + done.stderr
    assert project.status() == ""


def test_index_keeps_memories_that_a_sparse_checkout_leaves_out(project):
    project.git("sparse-checkout", "set", "--no-cone", "/*", "!about-*.json")
    assert "sparse" in project.run("index").stderr and project.status() == ""


def test_code_outside_a_sparse_checkout_is_checked_from_git(project, memory):
    project.git("sparse-checkout", "set", "lib", ".project-memory")
    assert memory.verify()[0].freshness == "fresh"
    project.git("sparse-checkout", "disable")
    project.write("src/a.py", CODE.replace("one", "another"))
    project.commit()
    project.git("sparse-checkout", "set", "lib", ".project-memory")
    assert memory.verify()[0].freshness == "changed"


def test_code_that_moved_out_of_a_sparse_checkout_is_found(project, memory):
    project.write("src/a.py", "y = 2\n")
    project.write("lib/b.py", CODE)
    project.commit()
    project.git("sparse-checkout", "set", "src", ".project-memory")
    assert memory.verify()[0].anchors[0].moved_to == "lib/b.py"


def test_a_source_outside_a_sparse_checkout_is_named(project, memory, warnings):
    memory.sources.add("notes", "src")
    project.commit()
    project.git("sparse-checkout", "set", "lib", ".project-memory")
    memory.recall("text")
    assert "git sparse-checkout add src" in warnings[0]


COMMANDS = ["review", "init", "doctor", "verify", "tidy", "search walrus", "search walrus --at HEAD"]


@pytest.mark.parametrize("command", COMMANDS)
def test_gits_refusal_of_another_users_repository_is_named(project, command):
    done = project.run(*command.split(), env=DISTRUSTED)
    assert f"git config --global --add safe.directory {project.root}" in done.stdout + done.stderr
    assert "no commit" not in done.stderr


@pytest.mark.parametrize(
    ("command", "level"), [("review", "error"), ("doctor", "error"), ("search walrus", "warning")]
)
def test_gits_refusal_is_printed_once(project, command, level):
    done = project.run(*command.split(), env=DISTRUSTED)
    lines = (done.stdout + done.stderr).splitlines()
    assert [line.partition(":")[0] for line in lines if "git refuses" in line] == [level]


@pytest.mark.parametrize("command", ["review", "doctor", "search walrus"])
def test_a_missing_git_is_named(project, tmp_path, command):
    done = project.run(*command.split(), env={"PATH": str(tmp_path)})
    assert "Install git 2.30 or newer" in done.stdout + done.stderr


@pytest.mark.parametrize("command", ["review", "doctor"])
def test_an_old_git_is_named(project, tmp_path, command):
    (old := tmp_path / "git").write_text(
        '#!/bin/sh\ncase "$*" in *--version) echo git version 2.25.1;; *--end-of-options*) exit 1;;\n'
        f'*) exec "{shutil.which("git")}" "$@";; esac\n'
    )
    old.chmod(0o755)
    done = project.run(*command.split(), env={"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"})
    assert done.returncode == 1 and "git 2.25 is too old" in done.stdout + done.stderr
