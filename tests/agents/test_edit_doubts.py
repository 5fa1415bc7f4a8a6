"""The notice that an agent gets when its edit puts a memory in doubt."""

import pytest

from tests.agents.talk import Talk
from tests.anchors.test_doubt import PUSH

NOTICE = "Your edit put"
WITHOUT_FLAG = PUSH.replace('"--atomic", ', "")


@pytest.fixture
def talk(project, memory):
    project.write("git.py", PUSH)
    memory.remember("A push needs --atomic", anchors="git.py::push", id="atomic")
    memory.remember("A push calls check_clean first", anchors="git.py::push", id="clean")
    return Talk(memory)


def edit(talk, project, text):
    before = talk.edit("git.py")
    project.write("git.py", text)
    after = talk.send("PostToolUse", tool_name="Edit", tool_input={"file_path": "git.py"}, tool_response={})
    return before.text + after.text


@pytest.mark.parametrize("is_committed", [True, False])
def test_it_comes_once_right_after_the_edit_with_the_remedy(project, memory, talk, is_committed):
    if is_committed:
        project.commit()
    notice = edit(talk, project, WITHOUT_FLAG).partition(NOTICE)[2]
    assert "[atomic] `--atomic` is gone from `push`" in notice
    assert "verify --confirm" in notice
    assert "[clean]" not in notice
    assert memory.verify("atomic")[0].reason == "`--atomic` is gone from `push`"
    assert NOTICE not in edit(talk, project, PUSH) + edit(talk, project, WITHOUT_FLAG) + talk.run("ls").text


def test_it_comes_with_the_next_event_if_the_client_reports_nothing_after_an_edit(project, talk):
    talk.edit("git.py")
    talk.edit("other.py")  # announced together, before either ran
    project.write("git.py", WITHOUT_FLAG)
    assert NOTICE in talk.before("pytest").text
    assert NOTICE not in talk.before("pytest").text


def test_a_symbol_that_the_edit_removed_is_named_and_a_renamed_one_is_not(project, talk):
    project.commit()
    assert NOTICE not in edit(talk, project, PUSH.replace("def push", "def publish"))
    edit(talk, project, PUSH)
    assert "`push` is gone" in edit(talk, project, "pass\n")


def test_doubt_that_was_there_before_is_not_blamed_on_the_edit(project, talk):
    project.commit()
    project.write("git.py", WITHOUT_FLAG)
    assert NOTICE not in edit(talk, project, WITHOUT_FLAG.replace("summary", "report"))


def test_an_edit_that_was_refused_is_not_blamed_for_a_later_change(project, talk):
    talk.edit("git.py")
    talk.stop()
    project.write("git.py", WITHOUT_FLAG)
    assert NOTICE not in talk.prompt("go on").text + talk.run("ls").text


def test_another_conversation_is_not_told(project, memory, talk):
    talk.edit("git.py")
    project.write("git.py", WITHOUT_FLAG)
    assert NOTICE not in Talk(memory).run("ls").text
