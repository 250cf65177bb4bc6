"""Move seeded declarations in an application, with Truename and with a peer, and judge each result.

    python -m bench.moves CHECKOUT --judge 'pytest -q' --under src [--peer COMMAND]

CHECKOUT is a clean git checkout with its dependencies installed. A peer is a command that takes the file, the
declaration's name, the byte offset of the name's end, and the destination; see bench/peer_moves.
Each move ends in one of these ways:

    done          it was applied, and the judge passes
    settled       the same, after one round of `accept` and `reject`, chosen as in signatures.py
    warned        it needed force, and the judge fails once it is forced
    needless      it needed force, and the judge passes
    refused       no edit was offered
    SILENT BREAK  it was applied with no warning, and the judge fails
"""

from __future__ import annotations

import argparse
import json
import random
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path, PurePosixPath

from bench.apps.checkout import Answer, Checkout, rounds
from bench.apps.sources import Declaration, Sources


def sample(sources: Sources, count: int, seed: int) -> Iterator[tuple[Declaration, str]]:
    """Yield declarations with a destination: in turn a new file, a file of the folder, and any other file."""
    chance = random.Random(seed)
    declarations = list(sources.of_kind("function", "type", "constant"))
    for index, one in enumerate(
        islice(cycle(chance.sample(declarations, min(count, len(declarations)))), count)
    ):
        file = PurePosixPath(one.path)
        # A file that has the name already cannot be a destination for anyone.
        taken = {each.path for each in declarations if each.name == one.name}
        others = sorted({each.path for each in declarations if each.path.endswith(file.suffix)} - taken)
        beside = [path for path in others if PurePosixPath(path).parent == file.parent]
        # With few declarations, each comes again with another kind of destination.
        choices = ([], beside, others)[(index + index // len(declarations)) % 3]
        yield one, chance.choice(choices) if choices else str(file.with_stem("moved_zq"))


def move(checkout: Checkout, one: Declaration, to: str) -> tuple[str, Answer, str, float]:
    """Return the verdict on Truename's move, its first answer, the judge's complaint, and the time."""
    arguments, before, began = ("move-symbol", one.target, "--to", to), checkout.digest(), time.monotonic()
    answer = checkout.ask(*arguments, "--apply")
    seconds = time.monotonic() - began

    def judged() -> str:
        complaint = checkout.complaint()
        checkout.ask("undo")
        if checkout.digest() != before:
            sys.exit(f"Undo did not restore every byte after {arguments}.")
        return complaint

    if answer.get("applied"):
        complaint, quiet = judged(), answer["status"] == "complete" and not answer.get("new_errors")
        verdicts = ("done", "SILENT BREAK") if quiet else ("needless", "warned")
        return verdicts[bool(complaint)], answer, complaint, seconds
    if not answer.get("edit_id"):
        return "refused", answer, "", seconds
    for selectors in rounds(answer):
        if checkout.ask(*arguments, *selectors, "--apply").get("applied") and not judged():
            return "settled", answer, "", seconds
    checkout.ask("apply", answer["edit_id"], "--force")
    complaint = judged()
    return "warned" if complaint else "needless", answer, complaint, seconds


def move_with_peer(checkout: Checkout, peer: str, one: Declaration, to: str) -> tuple[str, float]:
    """Return the verdict on a peer's move, and the seconds that it took, its start included."""
    command, began = [*shlex.split(peer), one.path, one.name, str(one.end), to], time.monotonic()
    failed = subprocess.run(command, cwd=checkout.root, capture_output=True).returncode
    seconds = time.monotonic() - began
    verdict = "refused" if failed else "SILENT BREAK" if checkout.complaint() else "done"
    checkout.restore()
    return verdict, seconds


def measure(checkout: Checkout, options: argparse.Namespace) -> None:
    sources = Sources(checkout.root, checkout.paths(), tuple(options.under or [""]))
    results: dict[str, list[tuple[str, float]]] = {"truename": [], "peer": []}
    for one, to in list(sample(sources, options.count, options.seed))[options.skip :]:
        verdict, answer, complaint, seconds = move(checkout, one, to)
        results["truename"].append((verdict, seconds))
        results["peer"] += [move_with_peer(checkout, options.peer, one, to)] if options.peer else []
        peer = results["peer"][-1][0] if options.peer else ""
        print(f"{verdict:12} {peer:12} {one.name} {one.target} to {to}", flush=True)
        if options.log:
            record = {
                "target": one.target,
                "to": to,
                "verdict": verdict,
                "peer": peer,
                "complaint": complaint,
            }
            with options.log.open("a", encoding="utf-8") as log:
                print(json.dumps(record | {"answer": answer}), file=log)
    for name, rows in results.items():
        if rows:
            tally, seconds = (
                Counter(verdict for verdict, _ in rows),
                statistics.median(each for _, each in rows),
            )
            print(f"{name}: {dict(tally.most_common())}, median {seconds:.2f} s")


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("checkout", type=lambda given: Path(given).resolve())
    add("--judge", required=True, help="a shell command that succeeds while the application works")
    add("--peer", help="a command that makes the same move")
    add("--under", metavar="FOLDER", action="append", help="move only what is declared below it")
    add("--count", type=int, default=30)
    add("--skip", metavar="N", type=int, default=0, help="leave out the first N of the sample")
    add("--seed", type=int, default=1)
    add("--log", metavar="FILE", type=Path, help="append each answer and verdict to it, as a line of JSON")
    add("--verdicts", metavar="DIR", type=Path, help="keep the judge's verdicts here for later runs")
    options = parser.parse_args(argv)
    with tempfile.TemporaryDirectory() as folder:
        checkout = Checkout(
            options.checkout, options.judge, shutil.which("truename") or "", Path(folder), options.verdicts
        )
        if checkout.git("status", "--porcelain"):
            parser.error("the checkout has changes, which would be lost; commit them or give a copy")
        if complaint := checkout.run_judge():
            parser.error(f"the judge fails before any move:\n{complaint}")
        try:
            measure(checkout, options)
        finally:
            checkout.restore()
            checkout.ask("daemon", "stop")


if __name__ == "__main__":
    main(sys.argv[1:])
