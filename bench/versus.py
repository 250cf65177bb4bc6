"""Compare two builds of Truename on Django: whether their answers are the same, and how long they take.

    python -m bench.versus DJANGO OLD_EXECUTABLE NEW_EXECUTABLE

DJANGO is a clean git checkout that holds the package `django`. It is edited and put back. Each time is the
median of whole commands against a warm, idle daemon. No answer is a cached one: a question is new, or follows
an edit. The two builds take turns, so that a change in the machine's speed reaches both.
"""

from __future__ import annotations

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import psutil

FUNCTIONS = (
    "get_random_string", "parse_datetime", "parse_duration", "urlsafe_base64_encode", "constant_time_compare",
    "get_valid_filename", "iri_to_uri", "smart_split", "parse_http_date", "is_protected_type",
)  # fmt: skip
METHODS = ("QuerySet.filter", "django/db/models/base.py::Model.save", "BaseCache.get")
# The file, a text in it, and what that becomes. `@` is a number that differs in each round.
EDITS = {
    "a body in db/models/query.py": (
        "django/db/models/query.py",
        "        return len(self._result_cache)\n",
        "        return len(self._result_cache) + @\n",
    ),
    "a body in utils/text.py": (
        "django/utils/text.py",
        "    if not x:\n        return x\n",
        "    if not x or x == '@':\n        return x\n",
    ),
    "a new parameter of get_random_string": (
        "django/utils/crypto.py",
        "def get_random_string(length,",
        "def get_random_string(length, salt@,",
    ),
}
ROUNDS = 7
LAUNCHES = 7


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return (time.perf_counter() - began) * 1000


class Build:
    def __init__(self, executable: str, root: Path, state: str) -> None:
        self.executable, self.root = executable, root
        self.env = os.environ | {"TRUENAME_STATE_DIR": state, "TRUENAME_CONFIG_DIR": state}

    def ask(self, *words: str) -> dict[str, Any]:
        done = subprocess.run(
            [self.executable, *words, "--json"], cwd=self.root, env=self.env, capture_output=True
        )
        answer: dict[str, Any] = json.loads(done.stdout)
        return answer

    def await_idle(self) -> None:
        """Wait until the daemon has outlined the files, as an agent's later questions find it has."""
        daemon = psutil.Process(self.ask("daemon", "status")["pid"])
        while daemon.cpu_percent(interval=0.15):
            pass


class Comparison:
    def __init__(self, builds: list[Build], root: Path) -> None:
        self._builds, self._root = builds, root
        # By what was measured: the times of each build, in milliseconds.
        self.times: dict[str, tuple[list[float], list[float]]] = {}
        self.greps: list[float] = []
        self.differences: list[str] = []

    def time(self, what: str, *words: str) -> list[dict[str, Any]]:
        """Give a command to each build, and return their answers."""
        times, answers = self.times.setdefault(what, ([], [])), {}
        for index in (0, 1) if len(times[0]) % 2 else (1, 0):
            began = time.perf_counter()
            answers[index] = self._builds[index].ask(*words)
            times[index].append((time.perf_counter() - began) * 1000)
            self._builds[index].await_idle()
        return [answers[0], answers[1]]

    def references(self, what: str, name: str) -> None:
        answers = self.time(what, "references", name, "--limit", "0")
        old, new = (
            {f"{row['path']}:{row['line']}" for row in one["results"]} | {one["status"]} for one in answers
        )
        if old != new:
            self.differences.append(f"{name}: gained {sorted(new - old)}; lost {sorted(old - new)}")

    def after_edits(self, what: str, edit: tuple[str, str, str], rounds: int, *words: str) -> None:
        file = self._root / edit[0]
        original = file.read_text()
        assert edit[1] in original
        try:
            for number in range(rounds):
                file.write_text(original.replace(edit[1], edit[2].replace("@", str(number)), 1))
                self.time(what, *words)
        finally:
            file.write_text(original)

    def first_questions(self) -> None:
        self.references("launch to the first references", "get_text_list")
        for name in FUNCTIONS:
            self.references("references of a function, first question", name)
            grep = partial(subprocess.run, ["git", "grep", "-nw", name], cwd=self._root, capture_output=True)
            self.greps.append(timed(grep))
        for name in METHODS:
            self.references(f"references of {name.rpartition('::')[2]}, first question", name)

    def run(self, *, checks: bool) -> None:
        for _ in range(LAUNCHES):
            self.stop()
            self.first_questions()
        for name in METHODS:
            what = f"references of {name.rpartition('::')[2]}, after an edit"
            self.after_edits(what, EDITS["a body in utils/text.py"], ROUNDS, "references", name)
        for what, edit in EDITS.items() if checks else ():
            self.after_edits(f"check --new, {what}", edit, 3, "check", "--new")

    def stop(self) -> None:
        for build in self._builds:
            build.ask("daemon", "stop")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("django", type=lambda given: Path(given).resolve())
    parser.add_argument("executables", nargs=2)
    parser.add_argument("--no-checks", action="store_true", help="time only references")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as old_state, tempfile.TemporaryDirectory() as new_state:
        pairs = zip(options.executables, (old_state, new_state), strict=True)
        comparison = Comparison([Build(one, options.django, state) for one, state in pairs], options.django)
        try:
            comparison.run(checks=not options.no_checks)
        finally:
            comparison.stop()
    for what, times in comparison.times.items():
        old, new = map(statistics.median, times)
        print(f"| {what} | {old:,.0f} | {new:,.0f} | {new / old:.2f} |")
    print(
        f"git grep -nw: {statistics.median(comparison.greps):.0f} ms",
        *dict.fromkeys(comparison.differences),
        sep="\n",
    )
    return 0


if __name__ == "__main__":
    sys.exit(main())
