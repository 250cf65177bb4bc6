"""Compare two builds of Truename on Django: whether their answers are the same, and how long they take.

    python -m bench.versus DJANGO OLD_EXECUTABLE NEW_EXECUTABLE

DJANGO is a clean git checkout that holds the package `django`. It is edited and put back. Each time is the
median of whole commands against a warm daemon, with an edit before each so that no answer is a cached one.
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
from pathlib import Path
from typing import Any

import psutil

FUNCTIONS = (
    "get_random_string", "slugify", "parse_duration", "urlsafe_base64_encode", "constant_time_compare",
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
ROUNDS = 3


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
        while daemon.cpu_percent(interval=1):
            pass

    def after_edit(self, edit: tuple[str, str, str], *words: str) -> float:
        """Return the median time of a command that follows an edit."""
        file, times = self.root / edit[0], []
        original = file.read_text()
        assert edit[1] in original
        try:
            for number in range(ROUNDS + 1):
                file.write_text(original.replace(edit[1], edit[2].replace("@", str(number)), 1))
                times.append(timed(lambda: self.ask(*words)))
        finally:
            file.write_text(original)
        return statistics.median(times[1:])

    def measure(self) -> tuple[dict[str, float], dict[str, set[str]]]:
        """Return each time in milliseconds, and the sites of each answer."""
        times = {"launch to the first references": timed(lambda: self.ask("references", "get_text_list"))}
        self.await_idle()
        sites: dict[str, set[str]] = {}

        def references(name: str) -> None:
            answer = self.ask("references", name, "--limit", "0")
            sites[name] = {f"{row['path']}:{row['line']}" for row in answer["results"]} | {answer["status"]}

        times["references of a function, first question"] = statistics.median(
            timed(lambda n=n: references(n)) for n in FUNCTIONS
        )
        for name in METHODS:
            references(name)
            edit = EDITS["a body in utils/text.py"]
            times[f"references of {name.rpartition('::')[2]}"] = self.after_edit(edit, "references", name)
        for what, edit in EDITS.items():
            times[f"check --new, {what}"] = self.after_edit(edit, "check", "--new")
        self.ask("daemon", "stop")
        return times, sites


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("django", type=lambda given: Path(given).resolve())
    parser.add_argument("executables", nargs=2)
    options = parser.parse_args()
    results = []
    for executable in options.executables:
        with tempfile.TemporaryDirectory() as state:
            results.append(Build(executable, options.django, state).measure())
    (old, old_sites), (new, new_sites) = results
    for what in old:
        print(f"| {what} | {old[what]:,.0f} | {new[what]:,.0f} | {new[what] / old[what]:.2f} |")
    greps = (["git", "grep", "-nw", name] for name in FUNCTIONS)
    grep = statistics.median(
        timed(lambda c=c: subprocess.run(c, cwd=options.django, capture_output=True)) for c in greps
    )
    print(f"git grep -nw: {grep:.0f} ms")
    for name, sites in old_sites.items():
        if sites != new_sites[name]:
            print(
                f"{name}: {len(new_sites[name] - sites)} more results; lost {sorted(sites - new_sites[name])}"
            )
    return 0


if __name__ == "__main__":
    sys.exit(main())
