"""Run seeded operations on an application, and count Truename's silent breaks and needless warnings.

    python -m bench.apps CHECKOUT --judge 'go vet ./... && go test ./...' [--truename EXECUTABLE]

CHECKOUT is a clean git checkout with its dependencies installed. It is edited and put back, so give a copy.
Each operation ends in one of four ways:

    done          Truename gave no warning, and the judge passes
    warned        it stopped, doubted or found errors, and the judge fails (a stopped edit is forced)
    needless      it did so or refused outright, and the judge passes
    SILENT BREAK  it gave no warning, and the judge fails

The exit code is 1 after a silent break, or if undo did not restore every byte.
"""

from __future__ import annotations

import argparse
import dataclasses
import json
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from bench.apps import operations, trial
from bench.apps.checkout import Checkout
from bench.apps.sources import GRAMMARS, Sources


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m bench.apps", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("checkout", type=lambda given: Path(given).resolve())
    add("--judge", required=True, help="a shell command that succeeds while the application works")
    add("--truename", metavar="EXECUTABLE", default="truename", help="default: the one on PATH")
    add("--under", metavar="FOLDER", action="append", help="edit only the files below it")
    add("--kind", action="append", choices=operations.KINDS, help="default: all but the last three")
    add("--count", type=int, default=50)
    add("--skip", metavar="N", type=int, default=0, help="leave out the first N of the sample")
    add("--seed", type=int, default=1)
    add("--log", metavar="FILE", type=Path, help="append each answer and verdict to it, as a line of JSON")
    add("--verdicts", metavar="DIR", type=Path, help="keep the judge's verdicts here for later runs")
    return parser


def measure(checkout: Checkout, options: argparse.Namespace) -> Counter[str]:
    sources = Sources(checkout.root, checkout.paths(), tuple(options.under or [""]))
    drawn = operations.sample(sources, options.kind or operations.DEFAULT_KINDS, options.count, options.seed)
    if not drawn[options.skip :]:
        sys.exit(f"There is nothing to operate on; the benchmark reads {', '.join(GRAMMARS)} files.")
    tally: Counter[str] = Counter()
    for number, (kind, operation) in enumerate(drawn[options.skip :], options.skip + 1):
        outcome = trial.attempt(checkout, operation)
        tally.update([outcome.verdict] if outcome.restored else [outcome.verdict, "NOT RESTORED"])
        print(f"{number:3} {outcome.verdict:12} {outcome.said:8} {kind:11} {operation.label}", flush=True)
        if not outcome.restored:
            print("    The files were not restored.")
        if options.log:
            record = {"number": number, "kind": kind, "label": operation.label, "verdict": outcome.verdict}
            with options.log.open("a", encoding="utf-8") as log:
                print(json.dumps(record | dataclasses.asdict(outcome)), file=log)
    return tally


def main(argv: list[str]) -> int:
    parser = build_parser()
    options = parser.parse_args(argv)
    if not (truename := shutil.which(options.truename)):
        parser.error(f"{options.truename} is no executable")
    if not (options.checkout / ".git").exists():
        parser.error(f"{options.checkout} is not the top of a git checkout")
    with tempfile.TemporaryDirectory() as folder:
        checkout = Checkout(
            options.checkout, options.judge, str(Path(truename).absolute()), Path(folder), options.verdicts
        )
        if checkout.git("status", "--porcelain"):
            parser.error("the checkout has changes, which would be lost; commit them or give a copy")
        if complaint := checkout.run_judge():
            parser.error(f"the judge fails before any operation:\n{complaint}")
        if left := checkout.git("status", "--porcelain"):
            parser.error(f"the judge changes files; have git ignore them:\n{left}")
        try:
            tally = measure(checkout, options)
        finally:
            checkout.ask("daemon", "stop")
    names = ("done", "warned", "needless", "SILENT BREAK", "NOT RESTORED")
    print(", ".join(f"{name.lower()}: {tally[name]}" for name in names))
    return int(bool(tally["SILENT BREAK"] or tally["NOT RESTORED"]))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
