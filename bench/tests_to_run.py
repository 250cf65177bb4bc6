"""Seed faults in a project, and see whether `impact --tests` names every test that then fails.

    python -m bench.tests_to_run CHECKOUT --run '.venv/bin/pytest -q' --under src [--testmon]

CHECKOUT is a clean git checkout whose tests pass. It is edited and put back, so give a copy. A fault makes
one function throw on entry. The command is pytest, or a runner that takes test files and prints
"FAIL <file>", as Jest and Vitest do. Only the tests that were not named are run in full, as no other can
be a miss. The named ones run until the first fails, to show that the fault is one that a test sees.
"""

from __future__ import annotations

import argparse
import random
import re
import shlex
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import truename
from truename import syntax
from truename.languages import Catalog
from truename.languages.semantics.testing import Testing


def faults(root: Path, under: list[str], seed: int) -> Iterator[tuple[str, str, str]]:
    """Yield each function's file, its name, and the file's text with the fault, in a seeded order."""
    found = []
    for path in subprocess.check_output(["git", "ls-files", *under], cwd=root, text=True).splitlines():
        kind = Catalog().kind_of(path)
        if kind.family in ("python", "javascript") and not Testing.of(kind).is_test_code(path):
            document = Catalog().document(path, (root / path).read_bytes().decode())
            functions = (one for one in syntax.declarations(document) if one.kind in syntax.CALLABLE_KINDS)
            found += [(document, one) for one in functions if not (one.prototype or one.abstract)]
    random.Random(seed).shuffle(found)
    for document, function in found:
        text = document.text
        if document.kind.family == "python":
            body = re.compile(r":[^\n]*\n\s*?([ \t]+)(?=\S)").match(text, function.signature[1])
            fault = body and f'raise RuntimeError("fault")\n{body[1]}'
        else:
            body = re.compile(r"\s*(?:=>)?\s*\{").match(text, function.signature[1])
            fault = ' if (Date.now()) throw new Error("fault");'
        if body:
            yield document.path, function.qualified, text[: body.end()] + fault + text[body.end() :]


class Runner:
    def __init__(self, root: Path, command: str, seconds: float) -> None:
        self.root, self.command, self.seconds = root, shlex.split(command), seconds
        self.is_pytest = "pytest" in command
        self.tests = self.collected() if self.is_pytest else self.test_files()

    def run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = [*self.command, *arguments]
        return subprocess.run(command, cwd=self.root, capture_output=True, text=True, timeout=self.seconds)

    def collected(self, *options: str) -> list[str]:
        lines = self.run("--collect-only", *options).stdout.splitlines()
        return sorted({line.partition("[")[0] for line in lines if re.match(r"\S+\.py::", line)})

    def test_files(self) -> list[str]:
        paths = subprocess.check_output(["git", "ls-files"], cwd=self.root, text=True).splitlines()
        return [path for path in paths if re.search(r"\.(test|spec)\.[cm]?[jt]sx?$", path)]

    def failing(self, tests: list[str], *, first: bool = False) -> list[str]:
        stop = ["-x" if self.is_pytest else "--bail=1"] if first else []
        try:
            done = self.run(*stop, *tests) if tests else None
        except subprocess.TimeoutExpired:
            return ["(the run did not end)"]
        if done is None or not done.returncode:
            return []
        found = re.findall(r"(?m)^\s*(?:FAILED|ERROR|FAIL)\s+(\S+)", done.stdout + done.stderr)
        return found or [(done.stdout + done.stderr)[-300:]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkout", type=lambda given: Path(given).resolve())
    parser.add_argument("--run", required=True, help="the command that runs the tests given after it")
    parser.add_argument("--under", action="append", default=[], help="seed faults only below this folder")
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--timeout", type=float, default=600, help="seconds after which a run counts as failed"
    )
    parser.add_argument("--testmon", action="store_true", help="also ask pytest-testmon, which is installed")
    options = parser.parse_args()
    root, runner = options.checkout, Runner(options.checkout, options.run, options.timeout)
    if failing := runner.run("--testmon").returncode if options.testmon else runner.failing(runner.tests):
        sys.exit(f"The tests fail before any fault: {failing}")
    traced = {file: file.read_bytes() for file in root.glob(".testmondata*")}
    shares, near, theirs, seen, missed = [], [], [], 0, 0
    with truename.open_blocking(root) as workspace:
        for _, (path, name, faulty) in zip(
            range(options.count), faults(root, options.under, options.seed), strict=False
        ):
            original = (root / path).read_bytes()
            (root / path).write_bytes(faulty.encode())
            try:
                answer = workspace.impact(tests=True, limit=0)
                ways = {row.fields["id"]: row.fields["via"] for row in answer.sections["tests"]}
                holders = {
                    test: ways.get(test) or ways.get(test.rpartition("::")[0]) for test in runner.tests
                }
                misses = runner.failing([test for test, way in holders.items() if not way])
                named = [
                    one for one in ways if any(f"{test}::".startswith(f"{one}::") for test in runner.tests)
                ]
                seen += bool(misses or runner.failing(named, first=True))
                if options.testmon:
                    theirs.append(len(runner.collected("--testmon")) / len(runner.tests))
            finally:
                (root / path).write_bytes(original)
                for file, data in traced.items():
                    file.write_bytes(data)
            missed += bool(misses)
            shares.append(sum(map(bool, holders.values())) / len(holders))
            near.append(sum(way not in (None, "imports") for way in holders.values()) / len(holders))
            print(f"{path}::{name} {answer.status}, named {shares[-1]:.0%}", *misses[:3], flush=True)
    print(
        f"{len(shares)} faults, {seen} seen by a test, {missed} with a failing test that was not named."
        f" Of {len(runner.tests)} tests, named on average {statistics.mean(shares):.0%}"
        f" ({statistics.mean(near):.0%} without the widened part)"
        + (f"; pytest-testmon {statistics.mean(theirs):.0%}" if theirs else "")
    )
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
