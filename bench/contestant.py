"""What every contestant can be asked, and the scratch home in which it runs."""

from __future__ import annotations

import contextlib
import re
import shutil
from collections.abc import Iterator
from typing import Any

from bench import tree
from bench.corpus import Corpus, Function, Line
from bench.prepare import Work

DEFAULT_SERVERS = {"python": "ty", "typescript": "tsc"}
PEER_SERVERS = {"python": "pyright-langserver", "typescript": "typescript-language-server"}


class Contestant:
    """A question's method gives the answer as it came. Reading it is not timed."""

    questions: tuple[str, ...] = ("references", "definition", "hover", "outline", "diagnostics")

    def __init__(self, work: Work, corpus: Corpus) -> None:
        self.work, self.corpus, self.root = work, corpus, corpus.root
        self.language = corpus.subject.language
        self.home = work.top / "home"
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(self.home),
            "PATH": str(work.bin),
            "LANG": "C.UTF-8",
        }

    @contextlib.contextmanager
    def stage(self) -> Iterator[None]:
        """Nothing of one run, on disk or in memory, is left for the next."""
        shutil.rmtree(self.home, ignore_errors=True)
        self.home.mkdir()
        with contextlib.ExitStack() as self.cleanup:
            self.cleanup.callback(self.corpus.reset)
            self.cleanup.callback(tree.end_all)
            yield

    def start(self) -> None:
        """Launch, and take the steps that come before a first question."""

    def changed(self, path: str) -> None:
        """A file was edited. Only a bare server is told: bridges have to notice."""

    def references(self, function: Function) -> Any:
        raise NotImplementedError

    def definition(self, function: Function) -> Any:
        raise NotImplementedError

    def hover(self, function: Function) -> Any:
        raise NotImplementedError

    def outline(self, path: str) -> Any:
        raise NotImplementedError

    def diagnostics(self, path: str) -> Any:
        raise NotImplementedError

    def text(self, answer: Any) -> str:
        """With paths from the root, so that sizes do not depend on where the work folder is."""
        return str(answer).replace(f"{self.root}/", "")

    def lines(self, answer: Any) -> set[Line]:
        """The places that an answer lists."""
        return {
            (path, int(line)) for path, line in re.findall(r"([\w/.-]+\.(?:py|ts)):(\d+)", self.text(answer))
        }

    def failed(self, answer: Any) -> bool:
        """Whether a report of diagnostics is itself an error, and so says nothing about the file."""
        return bool(re.match(r"Error\b|\{\"code\"", self.text(answer)))
