"""One contestant's run: a cold start, then each question asked in three ways, and every answer checked."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from bench import tree
from bench.channel import STALL_SECONDS, NoAnswer
from bench.contestant import Contestant
from bench.corpus import Function, Line

ROUNDS = 7
_CATCH_UP_SECONDS = 20
_STALLS_PER_RUN = 2
# A slow series ends early, once it has a median.
_SERIES_SECONDS = 5
_FEWEST = 3
_FIRST_REST_SECONDS = 5
_REST_SECONDS = 1
Result = dict[str, Any]


@dataclass(frozen=True)
class Question:
    mode: str
    """`first`, `repeated` or `edited`."""
    about: str
    ask: Callable[[], Any]
    right: Callable[[Any], bool]
    edit: tuple[str, str] | None = None
    """A path, and the text that it gets just before."""


class Session:
    def __init__(self, contestant: Contestant) -> None:
        self.contestant = contestant
        self.corpus, self.subject = contestant.corpus, contestant.corpus.subject
        self.main = self.corpus.function(self.subject.main)
        self.transcript: list[Result] = []
        self._stalls = 0

    def run(self, starts: int, then: Callable[[], object] = lambda: None) -> Result:
        """The last start goes on to the warm questions, and calls `then` before it reads the memory."""
        result: Result = {"cold": [], "samples": {}}
        for left in reversed(range(starts)):
            with self.contestant.stage():
                result["cold"].append(self.cold())
                if not left and self.catch_up(result["cold"][-1]["right"]):
                    for question in self.contestant.questions:
                        result["samples"][question] = self._series(question)
                    then()
                    result["memory"] = tree.footprint()
        return result

    def cold(self) -> Result:
        def launch_and_ask() -> Any:
            self.contestant.start()
            return self.contestant.references(self.main)

        return self.sample(
            Question("cold", self.subject.main, launch_and_ask, partial(self.lists, self.main))
        )

    def catch_up(self, already: bool) -> bool:
        """A bridge that answers too early gets until it is right, as it gives no other signal."""
        end = time.monotonic() + _CATCH_UP_SECONDS
        while not already and time.monotonic() < end:
            tree.settle(_REST_SECONDS)
            try:
                already = self.lists(self.main, self.contestant.references(self.main), loosely=True)
            except NoAnswer:
                break
        tree.settle(_FIRST_REST_SECONDS)
        return already

    def sample(self, question: Question) -> Result:
        bridge = tree.split()[0] if question.mode == "repeated" else tree.settle(_REST_SECONDS)
        used = tree.processor_seconds(bridge)
        if question.edit:
            self.corpus.write(*question.edit)
        began = time.perf_counter()
        try:
            if question.edit:
                self.contestant.changed(question.edit[0])
            answer = question.ask()
        except NoAnswer as silence:
            seconds, text, right = time.perf_counter() - began, str(silence), False
        else:
            seconds = time.perf_counter() - began
            text, right = self.contestant.text(answer), question.right(answer)
        sample = {
            "mode": question.mode,
            "about": question.about,
            "ms": seconds * 1000,
            "own_ms": (tree.processor_seconds(bridge) - used) * 1000,
            "bytes": len(text.encode()),
            "right": right,
        }
        self.transcript.append(sample | {"answer": text})
        return sample

    def lists(
        self, function: Function, answer: Any, more: set[Line] | None = None, loosely: bool = False
    ) -> bool:
        """Exactly the true references, with or without the declaration. Loosely: at least those."""
        listed = self.contestant.lines(answer) - {(function.declaration.path, function.declaration.line)}
        expected = function.uses | (more or set())
        return listed >= expected if loosely else listed == expected

    def save(self, name: str) -> None:
        """Every answer in full, for whoever doubts a verdict."""
        path = self.contestant.work.top / "answers" / f"{self.corpus.name}-{name}.json"
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(self.transcript, indent=1))

    def _series(self, kind: str) -> list[Result]:
        samples: list[Result] = []
        edited: set[str] = set()
        for question in getattr(self, f"_{kind}")():
            if self._stalls >= _STALLS_PER_RUN:
                break
            spent = [sample["ms"] / 1000 for sample in samples if sample["mode"] == question.mode]
            # Sizes are summed over these, so everyone is asked them all.
            sized = (kind, question.mode) == ("references", "first")
            if len(spent) >= _FEWEST and sum(spent) > _SERIES_SECONDS and not sized:
                continue
            edited |= set(question.edit[:1] if question.edit else ())
            samples.append(self.sample(question))
            if samples[-1]["ms"] > STALL_SECONDS * 1000:
                self._stalls += 1
                break
        for path in edited:
            self.corpus.write(path, self.corpus.text(path))
            self.contestant.changed(path)
        if edited and self._stalls < _STALLS_PER_RUN:
            # Taking the edit back is a change too, which the next question must not pay for.
            self.sample(self._about_references("between", self.main))
        return samples

    def _unedited(self, make: Callable[[str, Function], Question], names: str) -> Iterator[Question]:
        yield make("opening", self.main)
        yield from (make("first", self.corpus.function(name)) for name in names.split())
        yield from [make("repeated", self.main)] * ROUNDS

    def _about_references(self, mode: str, function: Function) -> Question:
        ask = partial(self.contestant.references, function)
        return Question(mode, function.declaration.name, ask, partial(self.lists, function))

    def _references(self) -> Iterator[Question]:
        """The edit adds a caller."""
        yield from self._unedited(self._about_references, self.subject.references)
        path, name = self.subject.caller, self.subject.main
        text, added = self.corpus.text(path), set[Line]()
        for number in range(ROUNDS):
            text += self.subject.function.format(name=f"added{number}", called=name)
            added = added | {(path, text.count("\n", 0, text.rindex(name)) + 1)}
            right = partial(self.lists, self.main, more=added)
            yield Question(
                "edited", name, partial(self.contestant.references, self.main), right, (path, text)
            )

    def _definition(self) -> Iterator[Question]:
        """The edit moves the definition down."""

        def make(mode: str, function: Function, shift: int = 0) -> Question:
            site = function.declaration
            return Question(
                mode,
                site.name,
                partial(self.contestant.definition, function),
                lambda answer: self.contestant.lines(answer) == {(site.path, site.line + shift)},
                (site.path, self.subject.comment * shift + self.corpus.text(site.path)) if shift else None,
            )

        yield from self._unedited(make, self.subject.definition)
        yield from (make("edited", self.main, shift) for shift in range(1, ROUNDS + 1))

    def _hover(self) -> Iterator[Question]:
        """The edit adds a parameter."""

        def make(mode: str, function: Function, parameter: str = "") -> Question:
            site = function.declaration
            added = self.subject.parameter.format(name=parameter)
            head = rf"{self.subject.keyword} {site.name}(<[^>]*>)?\("
            text = re.sub(head, rf"\g<0>{added}", self.corpus.text(site.path))
            signature = rf"{site.name}(<.*?>)?\((\s|\\n)*{parameter}"
            return Question(
                mode,
                site.name,
                partial(self.contestant.hover, function),
                lambda answer: bool(re.search(signature, self.contestant.text(answer))),
                (site.path, text) if parameter else None,
            )

        yield from self._unedited(make, self.subject.hover)
        yield from (make("edited", self.main, f"added{number}") for number in range(ROUNDS))

    def _outline(self) -> Iterator[Question]:
        """The edit adds a function."""

        def make(mode: str, path: str, added: str = "") -> Question:
            names = self.corpus.declared(path) | ({added} if added else set())
            text = self.corpus.text(path) + self.subject.function.format(name=added, called="String")
            return Question(
                mode,
                path,
                partial(self.contestant.outline, path),
                lambda answer: names <= set(re.findall(r"\w+", self.contestant.text(answer))),
                (path, text) if added else None,
            )

        main, *others = self.subject.outline.split()
        yield make("opening", main)
        yield from (make("first", path) for path in others)
        yield from [make("repeated", main)] * ROUNDS
        yield from (make("edited", main, f"added{number}") for number in range(ROUNDS))

    def _diagnostics(self) -> Iterator[Question]:
        """The edits break a signature and mend it by turns. The file that is checked is a caller's."""
        source, caller = self.main.declaration.path, self.subject.caller

        def make(mode: str, broken: bool = False) -> Question:
            def right(answer: Any) -> bool:
                complains = self.subject.complaint in self.contestant.text(answer)
                return complains == broken and not self.contestant.failed(answer)

            text = self.corpus.text(source).replace(*self.subject.breakage, broken)
            edit = (source, text) if mode == "edited" else None
            return Question(mode, caller, partial(self.contestant.diagnostics, caller), right, edit)

        yield make("opening")
        yield from (make("edited", broken=number % 2 == 0) for number in range(ROUNDS))
