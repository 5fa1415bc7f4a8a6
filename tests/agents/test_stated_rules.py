"""Which sentences are rules, and which rules are the same."""

import pytest

from projmem.learning.rules import rules_in
from tests.agents.talk import Talk


def drafted(memory):
    return sorted(draft.description for draft in memory.inbox.list())


@pytest.mark.parametrize(
    "prompt",
    [
        "Be sure to always format the code before a commit.",
        "I need you to always write subjects in the imperative.",
        "Never push anything to production.",
        "From now on, don't install anything globally.",
        "Never seed the live database.",
        "Never rely on the local time zone.",
        "Always apply migrations in order.",
        "API tokens must never be logged.",
        "If you add a package, always pin its version.",
        "Use the logger and never call print.",
        "The deploy is fragile, so never skip the dry run.",
        "In this repo, write tests before code.",
        "Don't mock git in this project.",
    ],
)
def test_a_rule_counts_at_once(prompt):
    assert [each.needs for each in rules_in(prompt)] == [1]


@pytest.mark.parametrize(
    "prompt",
    [
        "Write a changelog for this project.",
        "Run the linter on this repo and mend what it finds.",
        "In this repo, write a script that counts lines.",
        "The mails are queued, but never sent.",
        "The jobs are queued, but never run.",
        "Uploads reach the proxy and always return 502.",
        "Make the panel foldable and remember its state.",
        "Remember the last tab that was open.",
        "This function must never return null.",
        "Don't change anything else.",
    ],
)
def test_a_task_or_a_report_is_no_rule(prompt):
    assert rules_in(prompt) == []


DIFFERENT = [
    ("Always squash a branch before merging.", "Never squash a branch before merging."),
    ("Always use pnpm instead of npm.", "Always use npm instead of pnpm."),
    ("Always run the unit tests before a push.", "Always run the browser tests before a push."),
    ("Always deploy the billing service on Monday.", "Always deploy the billing service on Friday."),
    ("Always run migrations before seeding.", "Always run seeding before migrations."),
    ("Always lint the code before a build.", "Always lint the code after a build."),
]


@pytest.mark.parametrize(("first", "second"), DIFFERENT)
def test_rules_that_differ_get_a_draft_each(memory, first, second):
    Talk(memory).prompt(f"{first} {second}")
    assert drafted(memory) == sorted([first, second])


@pytest.mark.parametrize(("first", "second"), DIFFERENT)
def test_neither_a_memory_nor_a_rejection_hides_another_rule(memory, first, second):
    Talk(memory).prompt(first)
    memory.inbox.reject([memory.inbox.list()[0].id])
    memory.remember(first)
    Talk(memory).prompt(second)
    assert drafted(memory) == [second]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Always use the logger instead of print.", "From now on don't use print, use the logger."),
        ("Never log access tokens.", "Access tokens must never be logged."),
        ("Always run the linter before a commit.", "Before each commit, always run the linter."),
    ],
)
def test_a_rewording_adds_to_the_draft(memory, first, second):
    Talk(memory).prompt(first)
    Talk(memory).prompt(second)
    assert [draft.conversations for draft in memory.inbox.list()] == [2]
