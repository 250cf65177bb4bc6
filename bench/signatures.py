"""Make seeded changes of signature in an application, and judge each by the application's own checks.

    python -m bench.signatures CHECKOUT --judge 'go vet ./... && go test ./...' [--rope]

The changes take turns: add a required parameter, swap the first two, remove one that no function of that
name uses.
A change that is stopped gets one round of selectors, which accepts the sites of some reasons and rejects the
rest. The judge stands in for an agent's reading of the sites: the round counts if any such choice passes.

    done          it was applied at once, and the judge passes
    settled       it was applied after that round, with no force, and the judge passes
    warned        it needs force, and the judge fails once it is forced
    needless      it needs force, though the judge passes once it is forced
    refused       there is no edit to force
    SILENT BREAK  it was applied at once, and the judge fails

With `--rope`, which must be installed, that library makes the same changes to Python in Truename's place.
"""

from __future__ import annotations

import argparse
import itertools
import json
import random
import re
import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from tree_sitter import Language, Node, Parser

from bench.apps.checkout import Checkout, rounds

# Each extension's grammar, and a required parameter.
_LANGUAGES = {
    ".py": ("tree_sitter_python:language", "added: int"),
    ".ts": ("tree_sitter_typescript:language_typescript", "_added: number"),
    ".go": ("tree_sitter_go:language", "added int"),
    ".rs": ("tree_sitter_rust:language", "_added: i32"),
    ".java": ("tree_sitter_java:language", "int added"),
    ".c": ("tree_sitter_c:language", "int added"),
}
_FUNCTIONS = {
    "function_definition", "function_declaration", "function_item",
    "method_definition", "method_declaration", "constructor_declaration",
}  # fmt: skip
_PLAIN = {
    "identifier",
    "typed_parameter",
    "required_parameter",
    "parameter",
    "formal_parameter",
    "parameter_declaration",
}
_RECEIVERS = ("self", "__self", "cls", "mcs", "mcls")
_NOT_CALLED = re.compile(r"__(?!init)\w+__|main")
_TESTS = re.compile(r"(^|/)(tests?|benches|examples|fuzz\w*)/|[._]test\.\w+$")


@dataclass(frozen=True)
class Change:
    kind: str
    path: str
    name: str
    line: int
    column: int
    # The receiver is not among them.
    parameters: tuple[str, ...]
    removed: str = ""
    # The positions of the parameters that the body names.
    used: frozenset[int] = frozenset()

    @property
    def arguments(self) -> tuple[str, ...]:
        added = _LANGUAGES[Path(self.path).suffix][1]
        if self.kind == "add":
            options = ("--add", added, "--value", f"{re.findall('_?added', added)[0]}=0")
        elif self.kind == "swap":
            options = ("--order", ",".join((self.parameters[1], self.parameters[0], *self.parameters[2:])))
        else:
            options = ("--remove", self.removed)
        return ("signature", f"{self.path}:{self.line}:{self.column}", *options)


def changes(root: Path, path: str) -> Iterator[Change]:
    """Yield every change that a file's functions allow. They are found without Truename."""
    module, function = _LANGUAGES[Path(path).suffix][0].split(":")
    text = (root / path).read_bytes()
    pending = [Parser(Language(getattr(import_module(module), function)())).parse(text).root_node]
    while pending:
        node = pending.pop()
        pending += node.named_children
        head = node.child_by_field_name("declarator") or node
        name = head.child_by_field_name("name") or head.child_by_field_name("declarator")
        listed, body = head.child_by_field_name("parameters"), node.child_by_field_name("body")
        if (
            node.type not in _FUNCTIONS
            or not (name and listed and body)
            or _NOT_CALLED.fullmatch(_text(name))
        ):
            continue
        lead = text[text.rfind(b"\n\n", 0, node.start_byte) : name.start_byte]
        if re.search(rb"@[\w.]*(property|setter|overload)\b|\b[gs]et $", lead):
            continue
        parameters = [pair for one in listed.named_children if not one.is_extra for pair in _names(one)]
        names = tuple(word for word, _ in parameters)
        place = (path, _text(name), name.start_point.row + 1, name.start_point.column + 1, names)
        used = set(re.findall(r"\w+", _text(body)))
        yield Change("add", *place, used=frozenset(at for at, word in enumerate(names) if word in used))
        if len(names) > 1 and parameters[0][1] and parameters[1][1]:
            yield Change("swap", *place)
        if unused := [word for word, plain in parameters if plain and word not in used and word != "_"]:
            yield Change("remove", *place, unused[0])


def _names(parameter: Node) -> list[tuple[str, bool]]:
    """Return the names that a parameter declares, each with whether it is required and not variadic."""
    text = _text(parameter)
    is_receiver = text.lstrip("&mut ") in _RECEIVERS or text.startswith(("self:", "this:"))
    if (is_receiver and parameter.prev_named_sibling is None) or text in ("void", "*", "/"):
        return []
    fields = (parameter.children_by_field_name(field) for field in ("name", "pattern", "declarator"))
    named = [_text(node) for nodes in fields for node in nodes if node.is_named] or [text.partition(":")[0]]
    plain = parameter.type in _PLAIN and "=" not in text and not text.startswith(("*", "..."))
    words = (re.sub(r"^(?:[\s*.]|const )+|\[\]$", "", word) for word in named)
    return [(word, plain and word.isidentifier()) for word in words]


def _text(node: Node) -> str:
    return (node.text or b"").decode()


def sample(checkout: Checkout, under: str, count: int, seed: int) -> list[Change]:
    """Return changes of each kind in turn, until a kind runs out."""
    paths = [path for path in checkout.paths() if Path(path).suffix in _LANGUAGES and path.startswith(under)]
    found = [one for path in paths if not _TESTS.search(path) for one in changes(checkout.root, path)]
    # A parameter that an override still uses cannot be removed by anyone.
    used = {(one.name, position) for one in found for position in one.used}
    found = [
        one for one in found if not one.removed or (one.name, one.parameters.index(one.removed)) not in used
    ]
    random.Random(seed).shuffle(found)
    pools = ([one for one in found if one.kind == kind] for kind in ("add", "swap", "remove"))
    return [one for turn in itertools.zip_longest(*pools) for one in turn if one][:count]


def with_truename(checkout: Checkout, change: Change) -> tuple[str, float, dict[str, object]]:
    """Return the verdict, the seconds of the first preview, and what a reader needs to see why."""
    before, began = checkout.digest(), time.monotonic()
    first = checkout.ask(*change.arguments)
    seconds = time.monotonic() - began
    if "edit_id" not in first:
        return "refused", seconds, {"answer": first}

    def complaint_after(edit_id: str, *options: str) -> str | None:
        """Return what the judge says of an edit, or None if the edit is refused."""
        if not checkout.ask("apply", edit_id, *options).get("applied"):
            return None
        complaint = checkout.complaint()
        checkout.ask("undo")
        if checkout.digest() != before:
            sys.exit(f"Undo did not restore every byte after {change}.")
        return complaint

    if (complaint := complaint_after(first["edit_id"])) is not None:
        return "SILENT BREAK" if complaint else "done", seconds, {"answer": first, "complaint": complaint}
    for option in rounds(first):
        second = checkout.ask(*change.arguments, *option)
        if "edit_id" in second and complaint_after(second["edit_id"]) == "":
            return "settled", seconds, {"answer": first, "option": option}
    complaint = complaint_after(first["edit_id"], "--force")
    return "warned" if complaint else "needless", seconds, {"answer": first, "complaint": complaint}


def with_rope(checkout: Checkout, change: Change) -> tuple[str, float, dict[str, object]]:
    """As `with_truename`. The library has no way to warn, so a change is done, refused or a silent break."""
    projects, signatures = import_module("rope.base.project"), import_module("rope.refactor.change_signature")
    began = time.monotonic()
    project = projects.Project(str(checkout.root), ropefolder=None, ignored_resources=[".venv", ".git"])
    file = project.get_file(change.path)
    offset = len("".join(file.read().splitlines(keepends=True)[: change.line - 1])) + change.column - 1
    try:
        refactoring = signatures.ChangeSignature(project, file, offset)
        own = refactoring.get_args()
        names = [name for name, _ in own]
        if change.kind == "add":
            required = sum(default is None for _, default in own)
            changer = signatures.ArgumentAdder(required, "added", None, "0")
        elif change.kind == "swap":
            order = list(range(len(names)))
            first = len(names) and int(names[0] in ("self", "cls"))
            order[first : first + 2] = first + 1, first
            changer = signatures.ArgumentReorderer(order)
        else:
            changer = signatures.ArgumentRemover(
                [name.partition(":")[0] for name in names].index(change.removed)
            )
        edit = refactoring.get_changes([changer], in_hierarchy=refactoring.is_method())
    except Exception as error:
        return "refused", time.monotonic() - began, {"error": repr(error)}
    seconds = time.monotonic() - began
    project.do(edit)
    complaint = checkout.complaint()
    return "SILENT BREAK" if complaint else "done", seconds, {"complaint": complaint}


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m bench.signatures",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("checkout", type=lambda given: Path(given).resolve())
    parser.add_argument(
        "--judge", required=True, help="a shell command that succeeds while the application works"
    )
    parser.add_argument("--under", metavar="FOLDER", default="", help="change only the functions below it")
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rope", action="store_true")
    parser.add_argument(
        "--log", metavar="FILE", type=Path, help="append each outcome to it, as a line of JSON"
    )
    parser.add_argument("--verdicts", metavar="DIR", type=Path, help="keep the judge's verdicts here")
    options = parser.parse_args(argv)
    tally: Counter[str] = Counter()
    times = []
    with tempfile.TemporaryDirectory() as folder:
        truename = shutil.which("truename") or "truename"
        checkout = Checkout(options.checkout, options.judge, truename, Path(folder), options.verdicts)
        if checkout.git("status", "--porcelain"):
            parser.error("the checkout has changes, which would be lost; commit them or give a copy")
        if complaint := checkout.run_judge():
            parser.error(f"the judge fails before any change:\n{complaint}")
        try:
            for change in sample(checkout, options.under, options.count, options.seed):
                verdict, seconds, details = (with_rope if options.rope else with_truename)(checkout, change)
                checkout.restore()
                tally[verdict] += 1
                times.append(seconds)
                print(f"{verdict:12} {change.name} {' '.join(change.arguments[1:])}", flush=True)
                if options.log:
                    with options.log.open("a", encoding="utf-8") as log:
                        print(
                            json.dumps({"verdict": verdict, "arguments": change.arguments, **details}),
                            file=log,
                        )
        finally:
            checkout.restore()
            checkout.ask("daemon", "stop")
    print(f"{dict(tally)}; median {statistics.median(times or [0]):.2f} s to the first preview")
    return int(bool(tally["SILENT BREAK"]))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
