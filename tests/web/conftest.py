"""A real browser, and pages that fail their test on any script error, refused resource or request."""

import os

import pytest

from projmem.web.page import render_page


@pytest.fixture(scope="module")
def browser():
    def unavailable(reason):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)

    try:
        from tests.web import chromium
    except ImportError:
        unavailable("The browser tests need playwright.")
    if not chromium.executable():
        unavailable("The browser tests need chromium on PATH.")
    with chromium.launched() as started:
        yield started


@pytest.fixture
def complaints():
    found = []
    yield found
    assert found == []


@pytest.fixture
def visit(browser, memory, tmp_path, complaints):
    """Opens the project's page as it is now, from a file."""
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    contexts = []

    def open_page(address="", *, width=1280, include_private=False, **options):
        path = tmp_path / "page.html"
        path.write_bytes(render_page(memory.snapshot(include_private=include_private)).encode())
        contexts.append(
            browser.new_context(viewport={"width": width, "height": 900}, offline=True, **options)
        )
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("console", lambda line: line.type in ("error", "warning") and complaints.append(line.text))
        page.on(
            "request", lambda request: request.url.startswith(path.as_uri()) or complaints.append(request.url)
        )
        page.goto(path.as_uri() + address)
        return page

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def team(project, memory):
    """A committed store with links, a supersession, shared files, dated facts, and code that then changes."""
    project.write("src/auth/session.py", "def refresh(token):\n    return token.renew()\n")
    project.write("src/db/pool.py", "def connect():\n    return Pool(20)\n")
    project.write("web/app.js", "start();\n")
    project.commit()

    def add(memory_id, description, day, **fields):
        memory.remember(
            {"id": memory_id, "description": description, "created_at": f"{day}T12:00:00Z", **fields}
        )

    add(
        "clock-skew", "Tokens allow a minute of clock skew.", "2025-01-10", type="fact", files=["src/auth/**"]
    )
    add(
        "session-race",
        "The session cache races the token refresh.",
        "2025-02-01",
        type="fix",
        importance=9,
        labels=["kind:bug"],
        tags=["SessionCache"],
        triggers=["random logouts"],
        remembered_facts=["The two lifetimes are set in different files."],
        solution_pattern=["Clear the cache inside `refresh`."],
        pitfalls=["One browser tab never reproduces it."],
        anchors=["src/auth/session.py::refresh"],
        related=[{"id": "clock-skew", "reason": "Same refresh flow."}],
    )
    add(
        "pool-size",
        "The pool holds twenty connections.",
        "2025-03-01",
        remembered_facts=["`connect` builds `Pool(20)`."],
        type="fact",
        anchors=["src/db/pool.py::connect"],
    )
    add("use-npm", "Install with npm.", "2025-01-01", type="decision")
    add("use-pnpm", "Workspaces need pnpm.", "2025-04-01", type="decision", supersedes=["use-npm"])
    billing = {"subject": "billing", "predicate": "runs_on"}
    first = {"object": "MySQL", "valid_from": "2023-01-01", "valid_to": "2024-05-31"}
    add("on-mysql", "billing runs on MySQL", "2025-05-01", type="relationship", triple=billing | first)
    second = {"object": "Postgres", "valid_from": "2024-06-01"}
    add("on-postgres", "billing runs on Postgres", "2025-05-02", type="relationship", triple=billing | second)
    project.commit()
    project.write("src/db/pool.py", "def connect():\n    return Queue(200, lazy=True)\n")
    project.commit()
    return project
