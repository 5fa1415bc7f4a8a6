"""Pairs about one thing in `projmem review`."""


def about_memories(project, base):
    return [each for each in project.json("review", base)["problems"] if "/active/" in each["file"]]


def test_a_new_rule_about_the_same_thing_is_a_pair_until_it_is_linked(project, real_model):
    project.json("add", "Sort the dependencies", "--id", "sort")
    project.commit()
    base = project.git("rev-parse", "HEAD").stdout.strip()
    project.json("add", "Keep the dependencies in the user's order", "--id", "keep")
    project.commit()
    (problem,) = about_memories(project, base)
    assert (problem["code"], problem["file"].rpartition("/")[2]) == ("SAME_SUBJECT", "keep.json")
    project.json(*problem["hint"].partition("If both hold: projmem ")[2].split())
    project.commit()
    assert about_memories(project, base) == []
