"""Pairs about one thing in `projmem review`."""


def test_a_new_rule_about_the_same_thing_is_a_pair_until_it_is_linked(project):
    project.put("sort", "Sort the dependencies")
    project.commit()
    base = project.git("rev-parse", "HEAD").stdout.strip()
    project.put("keep", "Keep the dependencies in the user's order")
    project.commit()
    (problem,) = project.json("review", base)["problems"]
    assert (problem["code"], problem["file"].rpartition("/")[2]) == ("SAME_SUBJECT", "keep.json")
    project.json(*problem["hint"].partition("If both hold: projmem ")[2].split())
    project.commit()
    assert project.json("review", base)["problems"] == []
