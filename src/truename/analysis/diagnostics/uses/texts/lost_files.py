"""The text that still leads to a file which a change has deleted or moved.

No checker reads the name of a template, the path of a data file, or a module's name in a setting.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from truename import syntax
from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.versions import Change
from truename.analysis.symbols.subject import note_unsearched
from truename.languages.semantics.moves import Moves
from truename.languages.semantics.symbols import Symbols
from truename.languages.semantics.uses import Uses
from truename.syntax import Site
from truename.syntax.textual import is_in_a_loading_tag
from truename.text.document import Document
from truename.text.paths import folder_of, join, name_of
from truename.workspace.call import Call

_MOST_FILES = 1000
# A path that ends in NAME. One that starts with a variable is matched from its first plain folder.
_PATH = r"(?<![\w.*/@-])(?:[\w.@/-]*/)?NAME(?![\w/-]|\.\w)"
# A module's dotted name, or its bare one where it is loaded. What follows one is a declaration's use.
_MODULE = r"""(?:(?<![\w./-])(?:\w+\.)+|(?<=module\(["'])|(?<=-m ))NAME(?![\w/:-]|\.\w)"""
_RELATIVE = r"""(?<=["'])\.+(?:\w+\.)*NAME(?=["':])"""
_BARE = r"""(?<=["' ])NAME(?=["' %])"""


def find(call: Call, change: Change) -> Iterator[Hit]:
    """Yield those paths and names, in the texts after the change. Blocks."""
    gone = {path for path, (old, new) in change.versions.items() if old and not new}
    # A name with no extension may be any word, unless its folder stands before it.
    named = [path for path in sorted(gone) if "." in name_of(path)[1:] or "/" in path]
    written = {path for path, (_, new) in change.versions.items() if new}
    left = {*call.snapshot.files, *written} - gone if named else set()
    what = "deleted files were searched for in strings and configs; check a smaller change."
    for path in call.capped(named, _MOST_FILES, what):
        lost = _LostFile(call, path, left)
        note_unsearched(call, lost.word)
        holding = {*filter(call.snapshot.is_project, call.snapshot.mentioning(lost.word)), *written}
        for document in filter(None, map(change.new, sorted(holding) if lost.word else ())):
            # Links between documents, and the lists of a package's files, break no program.
            may_read = document.kind.family or call.kind(path).role != "prose"
            if may_read and lost.word in document.text and not document.path.endswith("ignore"):
                yield from lost.named_in(document)


def _may_load(name: re.Match[str]) -> bool:
    """Return whether a module's bare name is in a tag that loads, or is a whole string of several words."""
    text, start = name.string, name.start()
    is_whole = "_" in name[0].strip("_") and text[start - 1] == text[name.end()] != " "
    return is_whole or is_in_a_loading_tag(text, start)


class _LostFile:
    def __init__(self, call: Call, path: str, left: set[str]) -> None:
        self._path, self._kind = path, call.kind(path)
        module = Symbols.of(self._kind).module_parts(path)[-1]
        self._namesakes = [one for one in left if module in one]
        has_extension = "." in name_of(path)[1:]
        ending = "/".join(path.split("/")[-1 if has_extension else -2 :])
        self._paths = re.compile(_PATH.replace("NAME", re.escape(ending)))
        is_dotted = has_extension and Uses.of(self._kind).has_dotted_modules
        self._modules = re.compile(_MODULE.replace("NAME", re.escape(module))) if is_dotted else None
        self._bare = re.compile(_BARE.replace("NAME", re.escape(module))) if is_dotted else None
        self._relative = re.compile(_RELATIVE.replace("NAME", re.escape(module))) if is_dotted else None
        # Any text that leads to it holds this word.
        self.word: str = max(re.findall(r"\w+", module), key=len, default="")

    def named_in(self, document: Document) -> Iterator[Hit]:
        """Yield a file's strings that fit this one and none that is left, but for imports of code."""
        facet = Moves.of(document.kind)
        imported = {one.offset for one in syntax.imports(document)} if self._kind.family else set()
        modules = self._modules.finditer(document.text) if self._modules else ()
        bare = filter(_may_load, self._bare.finditer(document.text) if self._bare else ())
        is_a_loader = any(word in document.text for word in Uses.of(document.kind).importing_words)
        relative = self._relative.finditer(document.text) if self._relative and is_a_loader else ()
        for matches, fits in (
            (self._paths.finditer(document.text), self._is_path_to),
            ((*modules, *bare, *relative), self._is_name_of),
        ):
            for found in matches:
                written, start = found[0], found.start()
                if not fits(document, written, self._path) or start in imported:
                    continue
                is_inert = document.kind.role == "data" and not facet.is_in_a_link(document, start)
                is_served = any(fits(document, written, other) for other in self._namesakes)
                if facet.context(document, start) == "string" and not (is_inert or is_served):
                    reason = "string" if document.kind.family else "other_language"
                    yield Hit(document, Site(written, start, "string"), reason=reason)

    @staticmethod
    def _is_path_to(document: Document, written: str, path: str) -> bool:
        """Return whether a path, read from its file's folder or from any other, may lead to a file."""
        if written.startswith("../"):
            return join(folder_of(document.path), written) == path
        return f"/{path}".endswith("/" + written.removeprefix("./").removeprefix("@").lstrip("/"))

    def _is_name_of(self, document: Document, written: str, path: str) -> bool:
        parts = written.lstrip(".").split(".")
        if dots := len(written) - len(written.lstrip(".")):
            parts = join(folder_of(document.path), *[".."] * (dots - 1), *parts).split("/")
        is_alike = name_of(path).rpartition(".")[2] == name_of(self._path).rpartition(".")[2]
        return is_alike and Symbols.of(self._kind).module_parts(path)[-len(parts) :] == parts
