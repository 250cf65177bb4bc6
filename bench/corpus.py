"""The questions, and their right answers as read from the text alone."""

from __future__ import annotations

import contextlib
import io
import re
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.prepare import Work, run

Line = tuple[str, int]
_TYPESCRIPT_PROSE = re.compile(r"""/\*.*?\*/|//[^\n]*|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*\"""", re.DOTALL)


@dataclass(frozen=True)
class Site:
    """A name in a file, 1-based."""

    name: str
    path: str
    line: int
    column: int


@dataclass(frozen=True)
class Function:
    declaration: Site
    call: Site
    """A call in another file."""
    uses: frozenset[Line]


@dataclass(frozen=True)
class Subject:
    """What is asked of one codebase. Each kind of question has names of its own, to share no cached work."""

    language: str
    suffix: str
    sources: str
    main: str
    caller: str
    references: str
    definition: str
    hover: str
    outline: str
    """Files."""
    keyword: str
    comment: str
    parameter: str
    function: str
    breakage: tuple[str, str]
    """Gives `main` another required parameter."""
    complaint: str


DJANGO = Subject(
    language="python",
    suffix=".py",
    sources="django",
    main="get_random_string",
    caller="django/middleware/csrf.py",
    references="no_style add_preserved_filters http_date split_tzname_delta get_text_list "
    "constant_time_compare get_permission_codename",
    definition="parse_header_parameters method_decorator get_docs_version run_formatters call_command "
    "validate_file_name parse_datetime",
    hover="serializer_factory get_fields_from_path popen_wrapper safe_join conditional_escape "
    "get_version_tuple make_hashable",
    outline="django/db/models/query.py django/http/request.py django/forms/fields.py django/template/base.py "
    "django/urls/resolvers.py django/core/mail/message.py django/utils/html.py django/views/debug.py",
    keyword="def",
    comment="#\n",
    parameter="{name}, ",
    function="\n\ndef {name}():\n    return {called}(1)\n",
    breakage=("allowed_chars=RANDOM_STRING_CHARS):", "allowed_chars=RANDOM_STRING_CHARS, *, pepper):"),
    complaint="pepper",
)
RXJS = Subject(
    language="typescript",
    suffix=".ts",
    sources="src",
    main="arrRemove",
    caller="src/internal/Subscription.ts",
    references="popScheduler argsOrArgArray popResultSelector mergeInternals errorContext defaultIfEmpty "
    "nextNotification",
    definition="argsArgArrayOrObject takeLast createObject raceWith toArray concatAll applyMixins",
    hover="isIterable throwIfEmpty ignoreElements isAsyncIterable scanInternals isPromise isSubscription",
    outline="src/internal/Observable.ts src/internal/Subject.ts src/internal/Subscriber.ts "
    "src/internal/Notification.ts src/internal/ajax/ajax.ts src/internal/testing/TestScheduler.ts "
    "src/internal/observable/dom/WebSocketSubject.ts src/internal/scheduler/VirtualTimeScheduler.ts",
    keyword="export function",
    comment="//\n",
    parameter="{name}: number, ",
    function="\nexport function {name}() {{\n  return {called}([1], 1);\n}}\n",
    breakage=("item: T) {", "item: T, pepper: number) {"),
    complaint="Expected 3 arguments",
)
SUBJECTS = {"django": DJANGO, "rxjs": RXJS, "large": DJANGO}


class Corpus:
    def __init__(self, work: Work, name: str) -> None:
        self.name, self.root, self.subject = name, work.corpus(name), SUBJECTS[name]
        self.reset()
        paths = sorted((self.root / self.subject.sources).rglob("*" + self.subject.suffix))
        self._texts = {path.relative_to(self.root).as_posix(): path.read_text("utf-8") for path in paths}
        self._functions: dict[str, Function] = {}

    def reset(self) -> None:
        """Take back edits, and whatever a contestant has left."""
        run("git", "checkout", "--quiet", "--", ".", cwd=self.root)
        run("git", "clean", "--quiet", "-xdff", cwd=self.root)

    def size(self) -> dict[str, int]:
        paths = list(self.root.rglob("*" + self.subject.suffix))
        return {"files": len(paths), "lines": sum(path.read_bytes().count(b"\n") for path in paths)}

    def text(self, path: str) -> str:
        """As committed."""
        return self._texts[path]

    def write(self, path: str, text: str) -> None:
        Path(self.root, path).write_text(text, "utf-8")

    def declared(self, path: str) -> set[str]:
        """The classes and functions at the top of a file."""
        return set(re.findall(r"(?m)^(?:export )?(?:class|def|function) (\w+)", self.text(path)))

    def function(self, name: str) -> Function:
        """For a name that means one thing, every place where it stands in code is a reference."""
        if name not in self._functions:
            sites = [
                site for path, text in self._texts.items() if name in text for site in self._in(path, name)
            ]
            (declaration,) = (s for s in sites if self._around(s)[0] == self.subject.keyword + " ")
            calls = [s for s in sites if s.path != declaration.path and self._is_plain_call(s)]
            call = next((site for site in calls if site.path == self.subject.caller), calls[0])
            uses = frozenset((site.path, site.line) for site in sites if site != declaration)
            self._functions[name] = Function(declaration, call, uses)
        return self._functions[name]

    def line(self, site: Site) -> str:
        return self.text(site.path).split("\n")[site.line - 1]

    def _around(self, site: Site) -> tuple[str, str]:
        line = self.line(site)
        return line[: site.column - 1], line[site.column - 1 + len(site.name) :]

    def _is_plain_call(self, site: Site) -> bool:
        before, after = self._around(site)
        # One peer finds a site by a pattern, which has to match once.
        once = self.text(site.path).count(self.line(site) + "\n") == 1
        return once and after.startswith("(") and not before.endswith(".")

    def _in(self, path: str, name: str) -> Iterator[Site]:
        text = self.text(path)
        if self.subject.language == "python":
            with contextlib.suppress(tokenize.TokenError):
                for token in tokenize.generate_tokens(io.StringIO(text).readline):
                    if token.type == tokenize.NAME and token.string == name:
                        yield Site(name, path, token.start[0], token.start[1] + 1)
            return
        code = _TYPESCRIPT_PROSE.sub(lambda prose: re.sub(r"[^\n]", " ", prose[0]), text)
        for number, line in enumerate(code.split("\n"), 1):
            for match in re.finditer(rf"\b{name}\b", line):
                yield Site(name, path, number, match.start() + 1)
