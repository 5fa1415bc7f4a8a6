"""One rule in a long imported list is found, and shown."""

from tests.agents.talk import Talk

RULES = [
    "Start Redis before you run any of the integration tests.",
    "The staging database is reset every Sunday at midnight.",
    *(
        f"Keep the colours of dashboard panel {n} in the shared theme file, and sort them by hue."
        for n in range(20)
    ),
    "Never run the backfill script twice, since it charges customers again.",
]


def test_a_prompt_about_the_last_bullet_gets_it(project, real_model, memory):
    project.write("notes/traps.md", "# Traps\n\n" + "".join(f"- {rule}\n" for rule in RULES))
    memory.import_memories(project.root / "notes", ground=False)
    text = Talk(memory).prompt("rerun the backfill script").text
    assert RULES[-1] in text and RULES[-2] not in text
    assert Talk(memory).prompt("rename the login button").text == ""
