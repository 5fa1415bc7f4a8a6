"""Programs that start another by name, as in `uv run pytest`."""

from projmem.model.command_line import Invocation, is_flag

_DEEPEST = 4
_NODE = "-p --package -w --workspace -F --filter -C --dir --cwd --prefix --registry --cache"
_PYTHON = (
    "-p --python -w --with --with-editable --with-requirements --from --spec --extra --group --only-group "
    "--no-group --package --project --directory -C -P --env-file --index --index-url"
)
_CONDA = "-n --name -p --prefix -e --environment --cwd"
# Each with the subcommands that start a program, where "" means that it needs none, and its flags that
# take a value.
_RUNNERS = {
    **dict.fromkeys(("npx", "bunx", "pnpx"), (("",), _NODE)),
    "npm": (("exec", "x"), _NODE),
    **dict.fromkeys(("pnpm", "yarn", "bun"), (("exec", "dlx", "x", "run", ""), _NODE)),
    "uvx": (("",), _PYTHON),
    "uv": (("run", "tool run"), _PYTHON),
    **dict.fromkeys(("poetry", "pipenv", "pipx", "pdm", "hatch", "rye"), (("run",), _PYTHON)),
    **dict.fromkeys(("conda", "mamba", "micromamba", "pixi"), (("run",), _CONDA)),
    **dict.fromkeys(("bundle", "composer", "rbenv", "pyenv", "asdf"), (("exec",), "")),
    "mise": (("exec", "x"), ""),
    "dotenv": (("run", ""), "-e -f -v"),
    **dict.fromkeys(("python", "py"), (("",), "-W -X")),
    **dict.fromkeys(("sh", "bash", "zsh"), (("",), "-o -O -eo -euo")),
}
# `pnpm prisma` starts prisma, but `pnpm rm` does not start rm.
_OWN_COMMANDS = frozenset(("rm", "ls", "install", "link", "unlink", "patch", "test", "init", "env", "set"))


def _after_flags(words: tuple[str, ...], valued: str) -> tuple[str, ...]:
    at = 0
    while at < len(words) and is_flag(words[at]):
        at += 2 if words[at] in valued.split() else 1
    return words[at:]


def _started(call: Invocation) -> tuple[str, ...]:
    """The words of the program that the call starts, if it is a runner."""
    name = call.program.rstrip("0123456789.")
    forms, valued = _RUNNERS.get(name, ((), ""))
    rest = _after_flags(call.words[1:], valued) if forms else ()
    if name in ("python", "py") and "-c" in call.words[: len(call.words) - len(rest)]:
        return ()
    if name == "yarn" and rest[:1] == ("workspace",):
        rest = rest[2:]
    for form in map(tuple, map(str.split, forms)):
        if rest[: len(form)] == form and (rest := _after_flags(rest[len(form) :], valued)):
            if name == "mise" and "--" in rest and "@" in rest[0]:
                return rest[rest.index("--") + 1 :]
            return () if rest[0] in _OWN_COMMANDS and not form else rest
    return ()


def _without_version(package: str) -> str:
    return package[:1] + package[1:].partition("@")[0].partition("==")[0]


def layers(call: Invocation) -> list[Invocation]:
    """The call, then what it starts, and so on. A package's version is no part of its name."""
    found = [call]
    for _ in range(_DEEPEST):
        if not (words := _started(call)):
            break
        if (name := _without_version(words[0])) != words[0]:
            found.append(call._replace(words=(*call.words[: -len(words)], name, *words[1:])))
        call = call._replace(words=(name, *words[1:]))
        found.append(call)
    return found
