"""Carry out one operation, and set what Truename said beside what the judge found."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from bench.apps.checkout import Answer, Checkout
from bench.apps.operations import Breakage, Operation, Refactoring

# "refused" gives no edit that could be forced. "stopped" needs force. "doubted" is an answer that is not
# `complete`, lists possible sites, or asks for a new install. "errors" is a check that found some.
Said = Literal["nothing", "doubted", "errors", "stopped", "refused"]


@dataclass(frozen=True)
class Outcome:
    said: Said
    answer: Answer
    # The judge's output if the operation broke the application.
    complaint: str = ""
    restored: bool = True

    @property
    def verdict(self) -> str:
        """A warning is needless unless the judge bears it out, so a weak judge counts against Truename."""
        if self.said == "nothing":
            return "SILENT BREAK" if self.complaint else "done"
        return "warned" if self.complaint else "needless"


def attempt(checkout: Checkout, operation: Operation) -> Outcome:
    try:
        if isinstance(operation, Breakage):
            return _break(checkout, operation)
        return _refactor(checkout, operation)
    finally:
        checkout.restore()


def _is_doubtful(answer: Answer) -> bool:
    warns = any(note["code"] == "reinstall" for note in answer.get("notes", ()))
    return answer["status"] != "complete" or warns or bool(answer.get("possible") or answer.get("new_errors"))


def _break(checkout: Checkout, breakage: Breakage) -> Outcome:
    file = checkout.root / breakage.path
    text = file.read_bytes()
    file.write_bytes(text[: breakage.offset] + breakage.text.encode() + text[breakage.offset :])
    answer = checkout.ask("check", "--new", "--severity", "error")
    said: Said = "errors" if answer.get("results") else "doubted" if _is_doubtful(answer) else "nothing"
    return Outcome(said, answer, checkout.complaint())


def _refactor(checkout: Checkout, refactoring: Refactoring) -> Outcome:
    """An edit that is stopped gets forced, to learn whether the stop was due."""
    before = checkout.digest()
    answer = checkout.ask(*refactoring.arguments, "--apply")
    said: Said = "doubted" if _is_doubtful(answer) else "nothing"
    if not answer.get("applied"):
        untouched = checkout.digest() == before
        edit_id = answer.get("edit_id")
        if not (untouched and edit_id and checkout.ask("apply", edit_id, "--force").get("applied")):
            return Outcome("refused", answer, restored=checkout.digest() == before)
        said = "stopped"
    complaint = checkout.complaint()
    checkout.ask("undo")
    return Outcome(said, answer, complaint, restored=checkout.digest() == before)
