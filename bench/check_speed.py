"""Time `check --new` and the hook, for one or more installations of Truename.

    python -m bench.check_speed edits DJANGO TRUENAME...
    python -m bench.check_speed hook DJANGO TRUENAME...
    python -m bench.check_speed growth FOLDER TRUENAME... [--files 200]
    python -m bench.check_speed polling FOLDER TRUENAME... [--files 20000]

DJANGO is a clean git checkout of Django 5.2.7, which is edited and put back. FOLDER gets generated projects.
Each figure is a median. "cpu" is the processor time of the daemon and its servers, which load changes little.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from bench.channel import Mcp

# A file, a text in it, and what replaces that; `{}` makes each round's edit a new one.
EDITS = {
    "body in query.py": (
        "django/db/models/query.py",
        "        limit = None\n",
        "        limit = None\n        rounds = {}\n",
    ),
    "body in text.py": ("django/utils/text.py", "    if not x:\n", "    if not x or x == {}:\n"),
    "required parameter": ("django/utils/crypto.py", "string(length, ", "string(length, salt{}, "),
    "optional parameter": ("django/utils/crypto.py", "=RANDOM_STRING_CHARS)", "=RANDOM_STRING_CHARS, n={})"),
}
USER = "from lib import total\n\n\ndef use_{0}(n: int) -> int:\n    return total(n) + {0}\n"


def run(root: Path, *command: str, stdin: str = "") -> tuple[float, str]:
    """Return the seconds that a command takes, and its output."""
    began = time.perf_counter()
    done = subprocess.run(command, cwd=root, input=stdin, capture_output=True, text=True)
    return time.perf_counter() - began, done.stdout


@contextlib.contextmanager
def warm(root: Path, truename: str) -> Iterator[psutil.Process]:
    """Yield the daemon of a root, and stop it afterwards."""
    run(root, truename, "check", "--new")
    try:
        yield psutil.Process(json.loads(run(root, truename, "daemon", "status", "--json")[1])["pid"])
    finally:
        run(root, truename, "daemon", "stop")


def measure(root: Path, daemon: psutil.Process, *command: str) -> tuple[float, float, float, dict]:
    """Return a command's seconds, the processor time of the daemon and of its servers, and its answer."""

    def spent() -> list[float]:
        groups = ([daemon], daemon.children(recursive=True))
        return [sum(sum(process.cpu_times()[:4]) for process in group) for group in groups]

    before = spent()
    seconds, output = run(root, *command, "--json")
    own, servers = (end - start for start, end in zip(before, spent(), strict=True))
    return seconds, own, servers, json.loads(output)


def show(label: str, samples: list[tuple[float, float, float, dict]]) -> None:
    seconds, own, servers = (statistics.median(sample[n] for sample in samples) for n in range(3))
    answer = samples[-1][3]
    figures = f"{seconds:6.2f} s, cpu {own:5.2f} own + {servers:5.2f} servers"
    print(f"  {label:20} {figures}  {answer['status']}: {answer['summary']}", flush=True)


def edits(root: Path, truename: str, rounds: int) -> None:
    with warm(root, truename) as daemon:
        for label, (path, old, new) in EDITS.items():
            original, samples = (root / path).read_text(), []
            assert old in original, label
            try:
                for number in range(rounds + 1):
                    (root / path).write_text(original.replace(old, new.format(number), 1))
                    samples.append(measure(root, daemon, truename, "check", "--new"))
            finally:
                (root / path).write_text(original)
            show(label, samples[1:])


def hook(root: Path, truename: str, rounds: int) -> None:
    event = json.dumps({"cwd": str(root), "tool_name": "Bash", "tool_input": {"command": "ls"}})
    commands = {
        "python -c pass": (str(Path(truename).with_name("python")), "-c", "pass"),
        "hook": (truename, "hook", "claude"),
    }
    with warm(root, truename):
        run(root, *commands["hook"], stdin=event)
        times = [[run(root, *one, stdin=event)[0] for one in commands.values()] for _ in range(10 * rounds)]
    bare, ours = map(statistics.median, zip(*times, strict=True))
    print(f"  {ours * 1000:.0f} ms, {ours / bare:.1f} times the {bare * 1000:.0f} ms of `python -c pass`")


def generated(folder: Path, size: int) -> Path:
    """Return a new checkout in which so many files use one function."""
    root = folder / f"users-{size}"
    shutil.rmtree(root, ignore_errors=True)
    for number in range(size):
        file = root / f"part{number // 50}" / f"user{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(USER.format(number))
    (root / "lib.py").write_text("def total(n: int) -> int:\n    return n\n")
    run(root, "git", "init")
    run(root, "git", "add", "-A")
    run(root, "git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "commit", "-m", "all")
    return root


def polling(folder: Path, truename: str, rounds: int, files: int) -> None:
    """Time a warm question where the kernel has no change feed, as on macOS and Windows."""
    root = generated(folder, files)
    os.environ["TRUENAME_NO_FEED"] = "1"
    commands = (("git", "status"), (truename, "symbols", "lib.py"))
    with warm(root, truename) as daemon:
        assert "total" in run(root, *commands[1])[1]
        while daemon.cpu_percent(interval=0.5):
            pass
        times = [[run(root, *one)[0] for one in commands] for _ in range(10 * rounds)]
        with contextlib.closing(Mcp([truename, "mcp"], root, os.environ)) as client:
            for row in times:
                began = time.perf_counter()
                assert "total" in client.call("document_symbols", file_path="lib.py")
                row.append(time.perf_counter() - began)
    git, command, call = (statistics.median(column) * 1000 for column in zip(*times, strict=True))
    print(f"  a command {command:.0f} ms, a call over MCP {call:.0f} ms, `git status` {git:.0f} ms")


def growth(folder: Path, truename: str, rounds: int, files: int) -> None:
    for size in files, 10 * files:
        root = generated(folder, size)
        with warm(root, truename) as daemon:
            renames = [
                measure(root, daemon, truename, "rename", "total", f"sum{n}") for n in range(rounds + 1)
            ]
            show(f"rename, {size} files", renames[1:])
            checks = []
            for number in range(rounds + 1):
                (root / "lib.py").write_text(f"def total(n: int, m{number}: int) -> int:\n    return n\n")
                checks.append(measure(root, daemon, truename, "check", "--new"))
            show(f"check, {size} files", checks[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=("edits", "hook", "growth", "polling"))
    parser.add_argument("root", type=Path)
    parser.add_argument("truename", nargs="+")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--files", type=int)
    options = parser.parse_args()
    root = options.root.resolve()
    options.files = options.files or (20_000 if options.part == "polling" else 200)
    for truename in options.truename:
        print(truename, flush=True)
        if options.part in ("growth", "polling"):
            (growth if options.part == "growth" else polling)(root, truename, options.rounds, options.files)
        else:
            (edits if options.part == "edits" else hook)(root, truename, options.rounds)


if __name__ == "__main__":
    main()
