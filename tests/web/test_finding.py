"""The list in a browser: search, filters, order and keys."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect

RACE = "The session cache races the token refresh."
SKEW = "Tokens allow a minute of clock skew."
POOL = "The pool holds twenty connections."


def titles(page):
    return page.locator(".row .title")


def test_search_narrows_as_one_types_and_shows_where_it_matched(team, visit):
    page = visit()
    expect(titles(page)).to_have_count(6)
    search = page.get_by_role("searchbox", name="Search")
    search.press_sequentially("TOKEN")
    expect(titles(page)).to_have_text([RACE, SKEW])
    search.fill("reproduces tab")
    expect(titles(page)).to_have_text([RACE])
    expect(page.locator(".excerpt mark")).to_have_text(["tab", "reproduces"])
    search.fill('"reproduces tab"')
    expect(page.get_by_role("heading", name="Nothing matches")).to_be_visible()


def test_a_match_in_the_description_outranks_a_more_important_one_in_the_body(project, visit):
    project.put("body", "Important.", importance=10, pitfalls=["Mind the retry."])
    project.put("head", "Retry twice.", importance=1)
    expect(titles(visit("#/?q=retry"))).to_have_text(["Retry twice.", "Important."])


def test_a_query_is_plain_text_in_any_script(project, visit):
    queries = ["C++", "don't retry", "src/db.py", "(a|b", "[x]*", "a\\b", "50%&more#", "迁移", "Đường"]
    for number, query in enumerate(queries):
        project.put(f"m{number}", f"必须{query}数据库")
    page = visit()
    for query in queries:
        before = page.url
        page.fill("#query", query)
        expect(page).not_to_have_url(before)
        page.reload()
        expect(titles(page)).to_have_text([f"必须{query}数据库"])


def test_each_filter_narrows_the_list_and_they_combine(team, visit):
    page = visit()
    for name, value, wanted in [
        ("Type", "fact", [POOL, SKEW]),
        ("Label", "kind:bug", [RACE]),
        ("Status", "superseded", ["Install with npm."]),
        ("Freshness", "changed", [POOL]),
    ]:
        page.get_by_label(name, exact=True).select_option(value)
        expect(titles(page)).to_have_text(wanted)
        page.get_by_role("button", name="Clear").click()
    page.select_option("#filter-type", "fact")
    page.fill("#query", "token")
    expect(titles(page)).to_have_text([SKEW])
    expect(page.locator("#filter-type option")).to_have_text(["Type: any", "fact (1)", "fix (1)"])


def test_retired_memories_are_hidden_until_asked_for(project, memory, visit):
    project.put("kept", "Cache kept.")
    project.put("mistaken", "Cache mistaken.", status="wrong")
    project.put("lapsed", "Cache lapsed.", expires_at="2020-01-01")
    project.put("shelved", "Cache shelved.")
    project.put("orphan", "Cache orphan.", status="superseded", relationships={"superseded_by": ["absent"]})
    memory.forget("shelved")
    page = visit()
    expect(titles(page)).to_have_text(["Cache kept.", "Cache orphan."])
    for status, title in [("wrong", "mistaken"), ("expired", "lapsed"), ("archived", "shelved")]:
        page.select_option("#filter-status", status)
        expect(titles(page)).to_have_text([f"Cache {title}."])
    page.fill("#query", "lapsed")
    page.get_by_role("button", name="Show 1 with another status").click()
    expect(titles(page)).to_have_text(["Cache lapsed."])


def test_the_list_sorts_by_date(team, visit):
    page = visit()
    page.select_option("#sort", "oldest")
    expect(titles(page).first).to_have_text(SKEW)
    page.select_option("#sort", "newest")
    expect(titles(page).first).to_have_text("billing runs on Postgres")


def test_a_long_list_is_drawn_as_one_scrolls_and_searched_whole(project, visit):
    for number in range(150):
        project.put(f"m{number:03}", f"Lesson {number:03}")
    page = visit()
    expect(page.locator("#found")).to_have_text("150 memories")
    expect(titles(page)).to_have_count(60)
    titles(page).last.scroll_into_view_if_needed()
    expect(titles(page)).to_have_count(120)
    page.fill("#query", "149")
    expect(titles(page)).to_have_text(["Lesson 149"])


def test_the_keyboard_alone_searches_opens_and_follows_a_link(team, visit):
    page = visit()
    heading, keys = page.locator("#memory h1"), page.keyboard
    keys.press("/")
    keys.type("token")
    keys.press("ArrowDown")
    expect(heading).to_have_text(SKEW)
    keys.press("k")
    keys.press("Enter")
    expect(heading).to_have_text(RACE)
    expect(page.locator("#memory")).to_be_focused()
    for _ in range(20):
        if page.evaluate("document.activeElement.textContent") != SKEW:
            keys.press("Tab")
    keys.press("Enter")
    expect(heading).to_have_text(SKEW)
    keys.press("Escape")
    expect(page.locator(".row[aria-current]")).to_be_focused()
    keys.press("3")
    expect(page.get_by_role("heading", name="Health")).to_be_visible()
    keys.press("?")
    expect(page.get_by_role("dialog")).to_be_visible()


def test_a_narrow_window_shows_the_list_or_the_memory_and_never_scrolls_sideways(team, visit):
    team.put("wide", "x" * 400, importance=10, tags=["y" * 200], scope={"files": ["z" * 200 + "/a.py"]})
    page = visit(width=360)
    expect(page.locator("#memory")).to_be_hidden()
    page.keyboard.press("j")
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(page.locator("#memory h1")).to_have_text(RACE)
    expect(page.locator("#finder")).to_be_hidden()
    page.get_by_role("link", name="All memories").click()
    expect(titles(page).first).to_be_visible()
    overflowing = "panes => panes.some(pane => pane.scrollWidth > pane.clientWidth)"
    for address in ("#/", "#/memory/wide", "#/memory/session-race", "#/timeline", "#/health"):
        page.goto(page.url.partition("#")[0] + address)
        page.reload()
        assert not page.locator("html, main > *, #memory, #results").evaluate_all(overflowing), address


def test_the_theme_follows_the_system_until_it_is_switched(team, visit):
    def is_dark():
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(colour.removeprefix("rgb(").partition(",")[0]) < 128

    page = visit(color_scheme="dark")
    assert is_dark()
    page.wait_for_selector(".graph canvas")
    page.get_by_role("button", name="Dark theme").click()
    assert not is_dark()
    page.reload()
    assert not is_dark()


def test_every_form_of_a_word_finds_what_the_command_line_finds(project, memory, visit):
    project.put("one", "A merge conflict stops the queue.")
    project.put("many", "Merging in parallel breeds conflicts.")
    project.put("name", "Call resolveMergeConflicts first.")
    project.put("other", "Emergencies and mergers are no topic.")
    page = visit()
    for query in (
        "merge conflict",
        "merge conflicts",
        "the conflicting merges?",
        "merge-conflicts",
        "merged",
    ):
        page.fill("#query", query)
        found = sorted(hit.description for hit in memory.recall(query))
        assert sorted(titles(page).all_text_contents()) == found, query
        assert len(found) == 3
    assert sorted(page.locator(".title mark").all_text_contents()) == ["Merge", "Merging", "merge"]
    for query, count in {'"merge"': 3, '"merge conflict"': 1, "conflic": 3, "are": 1}.items():
        page.fill("#query", query)
        expect(titles(page)).to_have_count(count)


def test_back_undoes_each_filter_and_a_typed_search_as_one_step(team, visit):
    page = visit()
    page.select_option("#filter-type", "fact")
    page.locator("#query").press_sequentially("token")
    page.select_option("#sort", "oldest")
    page.get_by_role("button", name="Clear").click()
    for query, kind, count in [("token", "fact", 1), ("token", "fact", 1), ("", "fact", 2), ("", "", 6)]:
        page.go_back()
        expect(page.locator("#query")).to_have_value(query)
        expect(page.locator("#filter-type")).to_have_value(kind)
        expect(titles(page)).to_have_count(count)


def test_each_view_keeps_its_own_filters(team, visit):
    page = visit("#/timeline?q=pool")
    page.keyboard.press("/")
    page.keyboard.type("skew")
    page.get_by_role("link", name="Timeline").click()
    expect(page.locator(".event a")).to_have_text([POOL])
    page.keyboard.press("1")
    expect(titles(page)).to_have_text([SKEW])


@pytest.mark.parametrize(("address", "pane"), [("#/memory/long", "#memory"), ("#/timeline", "#timeline")])
def test_the_keyboard_scrolls_a_shared_link_at_once(project, visit, address, pane):
    project.put("long", "Long.", remembered_facts=[f"Fact {number}" for number in range(80)])
    for day in range(1, 29):
        project.put(f"m{day}", f"Lesson {day}", created_at=f"2025-01-{day:02}")
    page = visit(address)
    expect(page.locator(pane)).to_be_focused()
    # A reader presses a key once the page is drawn, and the load event can come before that.
    page.evaluate("new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
    page.keyboard.press("PageDown")
    expect(page.locator(f"{pane} h1")).not_to_be_in_viewport()
