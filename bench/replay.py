"""Replay a project's commits, and list the errors that `check --new` raises at each.

    python -m bench.replay CHECKOUT [--count 20] [--skip N] [--files '*.py']

The commits of a working project should raise none, so each error is one to look at. CHECKOUT is a clean git
checkout with its dependencies installed. It is put back on its own commit at the end.
"""

from __future__ import annotations

import argparse
import shutil
import tempfile
from pathlib import Path

from bench.apps.checkout import Checkout


def replay(checkout: Checkout, commits: list[str]) -> int:
    """Print each commit's errors, and return how many there were."""
    total = 0
    for commit in commits:
        checkout.git("checkout", "--quiet", commit)
        answer = checkout.ask("check", "--new", "--base", "HEAD~", "--severity", "error", "--limit", "0")
        print(commit, answer["status"], answer.get("summary") or answer["error"]["message"], flush=True)
        for error in answer.get("results", []):
            print(f"    {error['path']}:{error['line']} {error['message'].splitlines()[0]}")
            total += 1
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkout", type=lambda given: Path(given).resolve())
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--skip", metavar="N", type=int, default=0, help="leave out the latest N commits")
    parser.add_argument("--files", metavar="GLOB", default="*.py", help="only commits that change these")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        checkout = Checkout(options.checkout, "", shutil.which("truename") or "", Path(folder))
        if checkout.git("status", "--porcelain"):
            parser.error("the checkout has changes; commit them or give a copy")
        start = checkout.git("branch", "--show-current") or checkout.git("rev-parse", "HEAD")
        window = (f"--max-count={options.count}", f"--skip={options.skip}")
        commits = checkout.git("log", "--no-merges", "--format=%h", *window, "--", options.files).split()
        try:
            print(f"{replay(checkout, commits[::-1])} errors in {len(commits)} commits")
        finally:
            checkout.git("checkout", "--quiet", start.strip())
            checkout.ask("daemon", "stop")


if __name__ == "__main__":
    main()
