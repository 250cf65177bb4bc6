"""Rename seeded random symbols in a copy of a project, and let its own compiler or tests judge each.

    python bench/renames.py PROJECT --judge "go vet ./..." --judge "go test ./..."

A rename that needs force is forced, to learn whether the warning was due. Exits 1 if a rename broke the
project without a warning, or if undo did not restore every byte.
"""

import argparse
import asyncio
import os
import random
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import truename
from truename import syntax
from truename.text.document import Document

# One rename in five is of a parameter or a local variable; the others are of declarations.
LOCALS = 0.2


def sample(
    root: Path, files: list[str], pattern: str, count: int, seed: int
) -> list[tuple[Document, str, int]]:
    declared, local = [], []
    for path in files:
        document = Document.from_bytes(path, (root / path).read_bytes())
        if document and syntax.supports(path) and path.startswith(pattern):
            for site in syntax.identifiers(document, 0, len(document.text)):
                if site.role in ("declaration", "binding") and site.word not in ("_", "self", "cls"):
                    (declared if site.role == "declaration" else local).append(
                        (document, site.word, site.offset)
                    )
    chance = random.Random(seed)
    locals_ = round(count * LOCALS)
    return chance.sample(declared, count - locals_) + chance.sample(local, locals_)


def complaint(root: Path, judges: list[str]) -> str:
    """Empty if every judge passes."""
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    for judge in judges:
        done = subprocess.run(
            shlex.split(judge), cwd=root, env=env, capture_output=True, text=True, timeout=600
        )
        if done.returncode:
            return (done.stdout + done.stderr).strip()[-400:] or f"exit {done.returncode}"
    return ""


async def run(root: Path, options: argparse.Namespace) -> Counter[str]:
    paths = (path for path in root.rglob("*") if path.is_file() and ".git" not in path.parts)
    original = {path.relative_to(root).as_posix(): path.read_bytes() for path in sorted(paths)}
    if failure := complaint(root, options.judge):
        sys.exit(f"The project fails before any rename:\n{failure}")
    tally: Counter[str] = Counter()
    seconds = []
    async with truename.open(root, write=True) as workspace:
        for document, name, offset in sample(
            root, list(original), options.under, options.count, options.seed
        ):
            line, column = document.position(offset)
            new_name = name + ("_ZQ" if name.isupper() else "_zq" if "_" in name else "Zq")
            began = time.monotonic()
            preview = await workspace.rename_symbol(
                file_path=document.path, line=line, character=column, new_name=new_name
            )
            seconds.append(time.monotonic() - began)
            warnings = [note.message for note in preview.notes if note.code == "needs_force"]
            outcome, why = "refused", preview.error.message if preview.error else str(preview.notes)
            if preview.edit_id:
                applied = await workspace.apply_edit(preview.edit_id, force=bool(warnings))
                assert applied.applied, applied.error
                failure = await asyncio.to_thread(complaint, root, options.judge)
                await workspace.undo_edit(preview.edit_id)
                outcome = f"{'flagged' if warnings else 'applied'}, {'BROKE' if failure else 'passed'}"
                why = " ".join(warnings) or failure
            if any(
                not (root / path).exists() or (root / path).read_bytes() != data
                for path, data in original.items()
            ):
                sys.exit(f"Undo did not restore the tree after {name}.")
            tally[outcome] += 1
            sites = preview.details.get("sites", 0)
            print(f"{outcome:16} {document.path}:{line}:{column} {name} ({sites} sites) {why}", flush=True)
    print(dict(tally), f"preview: median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s")
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("project", type=Path)
    parser.add_argument("--judge", action="append", required=True, help="a command that must succeed")
    parser.add_argument("--under", default="", help="pick symbols only below this folder")
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve() / "project"
        os.environ["TRUENAME_STATE_DIR"] = str(root.with_name("state"))
        shutil.copytree(options.project, root, symlinks=True)
        for path in (root, *root.rglob("*")):
            # Go's module cache is read-only.
            path.is_symlink() or path.chmod(path.stat().st_mode | 0o200)
        return int(bool(asyncio.run(run(root, options))["applied, BROKE"]))


if __name__ == "__main__":
    sys.exit(main())
