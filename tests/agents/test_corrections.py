"""Which later command counts as the correction of one that failed."""

import pytest

from tests.agents.observed import corrections, sightings
from tests.agents.talk import Talk

ERROR = "error: it cannot be done"


@pytest.mark.parametrize(
    ("failed", "worked"),
    [
        ("git push", "git push --force-with-lease"),
        ("git push origin", "git push -uf origin"),
        ("git commit -m x", "git commit -n -m x"),
        ("git commit -m x", "git commit --no-gpg-sign -m x"),
        ("git commit -m x", "HUSKY=0 git commit -m x"),
        ("git commit -m x", "SKIP=mypy git commit -m x"),
        ("git fetch", "GIT_SSL_NO_VERIFY=1 git fetch"),
        ("git fetch", "git fetch -c http.sslVerify=false"),
        ("curl https://a.test", "curl -sk https://a.test"),
        ("wget https://a.test", "wget --no-check-certificate https://a.test"),
        ("npm ci", "NODE_TLS_REJECT_UNAUTHORIZED=0 npm ci"),
        ("npm ci", "npm ci --ignore-engines"),
        ("pip install a", "pip install --break-system-packages a"),
        ("pip install a", "sudo pip3 install a"),
        ("pip install a", f"sudo pip3 install a; echo '{'long ' * 70}'"),
        ("mvn package", "mvn package -DskipTests"),
        ("./gradlew build", "./gradlew build -x test"),
        ("npx jest", "npx jest --passWithNoTests"),
        ("npx jest", "npx jest -u"),
        ("tofu apply", "tofu apply -auto-approve"),
        ("gh pr merge 1", "gh pr merge 1 --admin"),
        ("cargo publish", "cargo publish --allow-dirty"),
        ("cargo build --locked", "cargo build"),
    ],
)
def test_overriding_a_check_is_no_correction(failed, worked):
    assert corrections((failed, ERROR), worked) == []


@pytest.mark.parametrize(
    ("failed", "output", "worked"),
    [
        ("git push --hard", "error: unknown option `hard'", "git push --force"),
        ("git push --force --al", "error: unknown option `al'", "git push --force"),
        ("ship --dry-run", "unknown flag: --dry-run", "ship"),
        ("ship", "error: rejected by the release policy", "ship --anyway"),
    ],
)
def test_an_override_is_not_shown_whatever_the_error_or_its_name(failed, output, worked):
    assert corrections((failed, output), worked) == []


@pytest.mark.parametrize(
    ("failed", "worked"),
    [
        ("docker compose up", "docker compose up -f dev.yml"),
        ("curl https://a.test", "curl --cacert ca.pem https://a.test"),
        ("pip install -e .", "pip install --no-build-isolation -e ."),
        ("npx -y vite build", "npx -y vite build --mode dev | grep --ignore-case built"),
    ],
)
def test_a_harmless_flag_is_a_correction(failed, worked):
    assert [each for _, each in corrections((failed, ERROR), worked)] == [worked]


def test_a_forced_push_is_never_served(memory):
    for talk in (Talk(memory), Talk(memory)):
        talk.run("git push", ERROR, 1)
        talk.run("git push --force")
    assert (memory.inbox.list(), Talk(memory).start().text) == ([], "")


@pytest.mark.parametrize(
    "between",
    [
        "python -m pip install requests",
        "sed -i s/a/b/ conf.py",
        "cat > conf.py <<END\nx = 1\nEND",
        "git checkout main",
        "docker compose up -d",
        "cd api",
        "export DB=local",
        ("uv add requests && tox -e py", ERROR),
    ],
)
def test_a_change_gets_no_credit_when_something_else_came_between(between):
    assert corrections(("tox", ERROR), between, "tox --recreate") == []


@pytest.mark.parametrize(
    "between", ["ls -l > /dev/null", "git status", "tox --help | tee help.txt", "pip list", ("tox -p", ERROR)]
)
def test_looking_around_and_trying_again_take_no_credit(between):
    assert ("tox", "tox --recreate > log") in corrections(("tox", ERROR), between, "tox --recreate > log")


@pytest.mark.parametrize(
    "steps",
    [
        [("tox", ERROR), "pip install requests && tox --recreate"],
        [("tox", ERROR), "tox -q"],
        [("tox --verbose", ERROR), "tox"],
        [("tox", "tox: command not found"), "pip install tox==4", "python -m tox"],
        [("tox --all src", "unknown flag: --all"), "git add src"],
    ],
)
def test_a_change_that_cannot_be_the_cause_gets_no_credit(steps):
    assert corrections(*steps) == []


@pytest.mark.parametrize(
    ("failed", "other", "worked"),
    [
        ("make fmt", "make clean", "ruff format ."),
        ("make fmt", "make -n format", "make format"),
        ("make fmt", "make docs", "just fmt"),
        ("npm run e2e", "npm run", "npm run test:e2e"),
        ("npm run lint", "npm run build", "npm run check"),
        ("npm run lint", "npm install eslint", "npx eslint ."),
    ],
)
def test_a_missing_task_is_corrected_only_by_one_for_the_same_job(failed, other, worked):
    error = f"error: unknown task '{failed.split()[-1]}'"
    assert corrections((failed, error), other, worked) == [(failed, worked)]


@pytest.mark.parametrize(("written", "files"), [("src/a.py", [("src/a.py",)]), ("notes.json", [])])
def test_a_write_through_the_shell_mends_only_an_error_in_that_file(written, files):
    steps = ("flake8", "src/a.py:1:1: E722 do not use bare 'except'"), f"echo x > {written}", "flake8"
    assert [each.files for each in sightings(*steps)] == files


def test_a_retry_is_known_although_its_paths_are_kept_short():
    steps = ("tox /app/api", ERROR), "tox /app/api --recreate"
    assert corrections(*steps) == [("tox api", "tox api --recreate")]


NO_MODULE = "ModuleNotFoundError: No module named 'flask'"


@pytest.mark.parametrize(
    ("failed", "output", "worked", "pattern", "unrelated"),
    [
        ("python app.py", NO_MODULE, "env/bin/python app.py", "python", "uv run python app.py"),
        ("python app.py", NO_MODULE, ". env/bin/activate && python app.py", "python", "python3 app.py"),
        ("node a.js", "Error: wrong Node version", "nvm use && node a.js", "node", "nvm use 22; node b.js"),
        ("yarn types", 'error Command "types" not found.', "yarn tsc -b", "yarn types", "yarn test"),
        ("npm run types", 'npm error Missing script: "types"', "npx tsc", "npm run types", "npm run lint"),
        (
            "oc get pod db",
            'Error: pod "db" not found',
            "oc -n qa get pod db",
            "oc get pod db",
            "oc get pod a",
        ),
        (
            "go test ./it/...",
            "package a/it: build constraints exclude all Go files in /app/it\nFAIL a/it [setup failed]",
            "go test -tags it ./it/...",
            "go test ./it/...",
            "go test ./...",
        ),
        ("dotnet run", "Couldn't find a project.", "dotnet run --project Web", "dotnet run", "dotnet test"),
        ("rake db", "Gem::LoadError: rake 12 is active", "bundle exec rake db", "rake db", "rake -T"),
        ("make seed", "Error: DB is not set", "export DB=a && make seed", "make seed", "DB=b make seed"),
    ],
)
def test_a_common_correction_is_served_for_the_wrong_command_only(
    memory, failed, output, worked, pattern, unrelated
):
    for talk in (Talk(memory), Talk(memory)):
        talk.run(failed, output, 1)
        talk.run(worked)
    assert [(draft.command, draft.worked) for draft in memory.inbox.list()] == [(pattern, worked)]
    talk = Talk(memory)
    assert talk.before(worked).text == talk.before(unrelated).text == ""
    assert "unreviewed" in talk.before(failed).text


@pytest.mark.parametrize(
    ("failed", "worked"),
    [("ship up", "/tmp/build/ship up"), ("ship up", "source env/bin/activate && ship up")],
)
def test_a_scratch_build_or_an_environment_that_the_error_is_not_about_is_no_correction(failed, worked):
    assert corrections((failed, ERROR), worked) == []
