"""Timing whole processes and warm MCP calls."""

import asyncio
import compileall
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from notes import git

PROJMEM = str(Path(sys.executable).with_name("projmem"))
# Under PYTHONDONTWRITEBYTECODE a checkout is compiled again by every command, which can double its time.
compileall.compile_dir(Path(__file__).resolve().parent.parent / "projmem", quiet=1)
# A child's peak starts from its parent's size, so a small launcher stands between.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
open(sys.argv[1], "w").write(f"{time.perf_counter() - start} {usage.ru_maxrss / 1024}")
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float


def run(command: Sequence[str], cwd: Path, stdin: str = "", *, is_silent: bool = False) -> Run:
    """A run that fails, or prints nothing when it should, measured nothing, so it stops the benchmark."""
    with tempfile.NamedTemporaryFile("r") as figures:
        launcher = [sys.executable, "-S", "-c", _LAUNCHER, figures.name, *command]
        done = subprocess.run(launcher, cwd=cwd, input=stdin, capture_output=True, text=True)
        if done.returncode or (done.stderr if is_silent else not done.stdout):
            sys.exit(f"{' '.join(command)} failed: {done.stdout}{done.stderr}")
        return Run(*map(float, figures.read().split()))


def typical(runs: Sequence[Run]) -> Run:
    """The median time and the highest peak. The first run warms the caches and is left out."""
    return Run(median(each.seconds for each in runs[1:]), max(each.megabytes for each in runs[1:]))


def side_by_side(texts: Sequence[str], *contenders: Callable[[str], Run]) -> list[float]:
    """In turns, so that a noisy moment falls on all of them."""
    rounds = [[contender(text) for contender in contenders] for text in texts]
    return [typical(runs).seconds for runs in zip(*rounds, strict=True)]


def hooks_share(store: Path, texts: Sequence[str]) -> float:
    """What the git hooks add to a commit of one memory. The commits are undone afterwards."""
    seconds = []
    for options in ([], ["-c", "core.hooksPath=none"]):
        runs = []
        for text in texts:
            run([PROJMEM, "add", "--no-embed", f"{text} {'without' if options else 'with'} hooks"], store)
            git(store, "add", "-A")
            start = time.perf_counter()
            git(store, *options, "commit", "-m", "Add one")
            runs.append(Run(time.perf_counter() - start, 0))
        seconds.append(typical(runs).seconds)
    git(store, "reset", "--hard", f"HEAD~{2 * len(texts)}")
    return seconds[0] - seconds[1]


class Served(NamedTuple):
    """An MCP server, one of its tools, and the arguments of each call."""

    command: Sequence[str]
    cwd: Path
    tool: str
    calls: Sequence[dict[str, Any]]


def warm_calls(*servers: Served) -> list[float]:
    """Each server's median seconds for a call through the SDK's client. They warm up, and then take turns."""
    from mcp import Client, StdioServerParameters

    async def timed(client: Client, server: Served, position: int, *, is_warm: bool) -> float:
        start = time.perf_counter()
        result = await client.call_tool(server.tool, server.calls[position])
        seconds = time.perf_counter() - start
        if result.is_error or (is_warm and "keywords only" in str(result.content)):
            raise RuntimeError(f"{server.tool} failed: {result.content}")
        return seconds

    async def measure() -> list[float]:
        async with AsyncExitStack() as stack:
            running = []
            for server in servers:
                program, *arguments = server.command
                started = StdioServerParameters(
                    command=program, args=arguments, cwd=server.cwd, env=dict(os.environ)
                )
                running.append((await stack.enter_async_context(Client(started)), server))
            for position in range(3):
                await asyncio.sleep(2)
                for each in running:
                    await timed(*each, position, is_warm=False)
            rounds = [
                [await timed(*each, position, is_warm=True) for each in running]
                for position in range(len(servers[0].calls))
            ]
        return list(map(median, zip(*rounds, strict=True)))

    return asyncio.run(measure())
