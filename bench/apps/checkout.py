"""The application under test: its files, the command that judges it, and the `truename` that works on it."""

from __future__ import annotations

import hashlib
import itertools
import json
import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Answer = dict[str, Any]
_JUDGE_SECONDS = 600


def rounds(answer: Answer) -> Iterator[list[str]]:
    """Yield the options of each way to accept or reject an answer's `possible` sites by their reasons."""
    reasons = sorted({site["reason"] for site in answer.get("possible", ())})
    for verbs in itertools.product(("--accept", "--reject"), repeat=len(reasons)) if reasons else ():
        yield [
            word for verb, reason in zip(verbs, reasons, strict=True) for word in (verb, f"reason:{reason}")
        ]


class Checkout:
    def __init__(
        self, root: Path, judge: str, truename: str, state: Path, verdicts: Path | None = None
    ) -> None:
        self.root = root
        self._judge = judge
        self._truename = truename
        self._verdicts = verdicts or state / "verdicts"
        self._verdicts.mkdir(parents=True, exist_ok=True)
        self._env = os.environ | {
            "TRUENAME_STATE_DIR": str(state / "state"),
            "TRUENAME_CONFIG_DIR": str(state / "config"),
        }
        # A busy machine must not turn into time-outs, which would count as doubts.
        (state / "config").mkdir()
        (state / "config/config.toml").write_text("call_timeout_ms = 300000\nrequest_timeout_ms = 120000\n")

    def git(self, *arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=self.root, encoding="utf-8")

    def paths(self) -> list[str]:
        """Return the files that exist and that git does not ignore."""
        listed = self.git("ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
        return sorted(path for path in listed if (self.root / path).is_file())

    def digest(self) -> str:
        """Return a hash of every file's path, mode and bytes."""
        total = hashlib.sha256()
        for path in self.paths():
            file = self.root / path
            total.update(
                f"{path}\0{file.stat().st_mode}\0".encode() + hashlib.sha256(file.read_bytes()).digest()
            )
        return total.hexdigest()

    def restore(self) -> None:
        self.git("checkout", "--quiet", "--", ".")
        self.git("clean", "--quiet", "-fd")

    def ask(self, *arguments: str) -> Answer:
        done = subprocess.run(
            [self._truename, *arguments, "--json"],
            cwd=self.root,
            env=self._env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        try:
            return dict(json.loads(done.stdout))
        except ValueError:
            return {"status": "error", "error": {"code": "no_answer", "message": done.stderr[-400:]}}

    def complaint(self) -> str:
        """Return the end of the judge's output if it fails, and otherwise an empty string.

        Verdicts are kept by the files' hash, as two versions of Truename mostly make the same edit.
        """
        kept = self._verdicts / hashlib.sha256(f"{self._judge}\0{self.digest()}".encode()).hexdigest()
        if not kept.exists():
            before = set(self.paths())
            kept.write_text(self.run_judge(), encoding="utf-8")
            # A failing test may leave a file, such as a new snapshot, which no undo is to blame for.
            for path in set(self.paths()) - before:
                (self.root / path).unlink()
        return kept.read_text(encoding="utf-8")

    def run_judge(self) -> str:
        """As `complaint`, but the judge always runs."""
        with tempfile.TemporaryFile() as output:
            judge = subprocess.Popen(
                self._judge,
                shell=True,
                cwd=self.root,
                # Python trusts a compiled file whose source has the same size and second.
                env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            try:
                code = judge.wait(_JUDGE_SECONDS)
            except subprocess.TimeoutExpired:
                return f"The judge did not end within {_JUDGE_SECONDS} s."
            finally:
                if judge.poll() is None:
                    os.killpg(judge.pid, signal.SIGKILL)
                    judge.wait()
            output.seek(0)
            return f"{output.read().decode(errors='replace')[-1500:]}\nexit {code}" if code else ""
