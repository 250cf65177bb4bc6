"""References to what moves that are no imports: paths and qualified names in any text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from truename.analysis.imports.project_view import SnapshotView
from truename.languages.catalog import FolderRole, folder_names
from truename.languages.semantics.moves import Moves, PathMap, Relocation
from truename.syntax.textual import is_in_a_template_tag
from truename.text.comma_list import line_start
from truename.text.document import Document
from truename.text.paths import folder_of, folders_above, is_under, join, name_of, nearest
from truename.text.relative import relative_path
from truename.text.splice import Edit
from truename.workspace.context import Context

_PATH = re.compile(r"(?<![\w@~*/.+-])(?:[\w@~*/.+-]|\[[\w.]+\](?=[/.]))*(?:[\w*/]|(?<![\w.])\.\.(?!\.))")
_FLAG = re.compile(r"^-[A-Za-z]")
_BUILDS_PATH = re.compile(r"(?i)(?:/\s*|(?:path|dir|join|resolve|glob|walk|open|static|folder).*)[\"'`]\Z")
_COMPARED = re.compile(r"""(?i)(?:[=!]= ?|(?:with|includes|contains)\()["'`]\Z""")
_JOINED = re.compile(r"[+~/.]\s*\Z")
# A bare word after one of these is a noun in a sentence.
_ARTICLE = re.compile(r"(?<![\w-])(?:[Tt]he|[Aa]n?|[Tt]his) \Z")
# What stands before the name of a git branch: a word for one, whose value it is or in whose list it stands.
_BEFORE_A_BRANCH = re.compile(
    r"(?:[bB]ranch[\w-]*|\bref(?:_name)?)"
    r"""(?:(?::| ?[!=]?=)[ \["']*(?:[\w/*.-]+["']?, *["']?)*|:(?:\s+- [^\n]*)+)\Z"""
)
# The folders from which a web server serves a project's files under their own names.
_SERVED = ("", "public", "static")


@dataclass(frozen=True, slots=True)
class TextReference:
    document: Document
    offset: int
    old: str
    # What it must become, or None if that is not known.
    new: str | None
    # It means what moves, for certain.
    exact: bool
    # It is part of a regular expression. A literal of that is otherwise read as a comment.
    in_expression: bool = False

    @property
    def edits(self) -> list[Edit] | None:
        return None if self.new is None else [Edit(self.offset, self.offset + len(self.old), self.new)]


def qualified_names(document: Document, facet: Moves, relocation: Relocation) -> Iterator[TextReference]:
    """Yield the places where a file's text has one of the names by which a language knows what moves."""
    names = "|".join(map(re.escape, sorted(relocation.names, key=len, reverse=True)))
    for found in re.finditer(rf"(?<![\w./@-])(?:{names})(?![\w-])", document.text):
        means = facet.means_module(relocation, found[0], document, found.end())
        if means or (means is None and not names_a_branch(document, *found.span())):
            exact = bool(means) and not is_in_a_template_tag(document.text, found.start())
            yield TextReference(document, found.start(), found[0], relocation.names[found[0]], exact)


def names_a_branch(document: Document, start: int, end: int) -> bool:
    """Return whether a word of a config is the name of a git branch, as `main` in a workflow mostly is."""
    text = document.text
    is_called_so = text[end : end + 9].lstrip("\"'").startswith(" branch")
    is_word = document.kind.role == "config" and text[start:end].isidentifier()
    return is_word and (is_called_so or bool(_BEFORE_A_BRANCH.search(text, max(0, start - 200), start)))


class PathReferences:
    """Finds the paths that a move changes: those to what moves, and those from it to what stays."""

    def __init__(self, context: Context, move: PathMap) -> None:
        self._move = move
        self._files = {path for path, file in context.snapshot.files.items() if file.standing == "project"}
        self._files |= move.files.keys()
        self._by_name = SnapshotView(context.snapshot).by_name
        self._folders = {folder for path in self._files for folder in folders_above(path)}
        self._projects = {"", *(folder_of(path) for path in self._files if context.catalog.is_manifest(path))}
        # What a path must hold to lead to what moves.
        self.words = {
            name_of(move.source).lstrip("._").partition(".")[0],
            name_of(folder_of(move.source)),
        } - {""}

    @cached_property
    def _stems(self) -> dict[str, str]:
        """The files by their paths without an extension, also without a leading underscore."""
        stems = {path.rpartition(".")[0]: path for path in sorted(self._files) if "." in name_of(path)[1:]}
        return {
            join(folder_of(stem), name_of(stem).lstrip("_")): path for stem, path in stems.items()
        } | stems

    def find(self, document: Document) -> Iterator[TextReference]:
        moves, facet = document.path in self._move.files, Moves.of(document.kind)
        for found in _PATH.finditer(document.text):
            path = _FLAG.sub("", found[0])
            start = found.end() - len(path)
            may_lead_there = any(word in path for word in self.words) or "*" in path
            if path.strip("/*") and (may_lead_there or moves):
                own = facet.is_relative_to_file(document, start)
                if may_lead_there or own or "/" in path or "." in path:
                    yield from self._reference(document, start, path, own)

    def _reference(self, document: Document, offset: int, written: str, own: bool) -> Iterator[TextReference]:
        """Yield a path if it must change. With `own`, it is known to be read from the file's folder."""
        move, folder, role = self._move, folder_of(document.path), document.kind.role
        rooted, fixed, _ = glob_parts(written)
        readings = self.readings(document, offset, written, fixed)
        if not readings:
            yield from self._by_ending(document, offset, written)
            return
        target, base = next(iter(readings.items()))
        new_target = _named_alike(move.new(target), target, join(base, fixed))
        # Code reads a path from the working folder, and a template from a search path, unless they say so.
        guessed = not own and role in ("source", "host", "template")
        follows_file = base == folder and not rooted and not (guessed and base in self._projects)
        new_base = folder_of(move.new(document.path)) if follows_file else move.new(base)
        if join(new_base, fixed) == new_target or (
            role == "template" and guessed and target not in move.files
        ):
            return
        plain = own or self._is_plainly_a_path(document, offset, written, target)
        if plain is not None:
            new = relative_path(new_base, new_target, dotted=written.startswith("." if own else "./"))
            new += "/" if fixed.endswith("/") or not fixed else ""
            # At the top of a folder of templates, a file's own folder is the search path.
            is_root = role == "template" and name_of(base) in folder_names("template") and new[0] != "."
            is_unsure = guessed and follows_file and not (is_root and new_base == base)
            sure = len(readings) == 1 and not is_unsure and not (rooted and new[0] == ".")
            yield TextReference(document, offset + rooted, fixed, new, plain and sure)

    def readings(self, document: Document, offset: int, written: str, fixed: str) -> dict[str, str]:
        """Return what the part of a path before any wildcard may lead to, each with its base folder."""
        own = Moves.of(document.kind).is_relative_to_file(document, offset)
        is_from_file = own and not written.startswith("/")
        bases = [folder_of(document.path)] if is_from_file else self._bases(document.path, written)
        found = ((self._existing(base, fixed, own), base) for base in bases if fixed or own)
        return {target: base for target, base in found if target is not None}

    def project_of(self, path: str) -> str:
        """Return the nearest folder above a file that has a manifest, or else the root."""
        return nearest(path, self._projects)

    def _bases(self, path: str, written: str) -> list[str]:
        """Return the folders from which a file's path may be read, its own first."""
        projects = [folder for folder in folders_above(path) if folder in self._projects]
        if written.startswith("/"):
            return [join(project, served) for project in projects for served in _SERVED]
        return [folder_of(path), *projects]

    def _existing(self, base: str, written: str, own: bool) -> str | None:
        """Return the file or the folder that a path leads to. One with a folder may lack its extension."""
        path = join(base, written)
        if path in self._files or path in self._folders:
            return path
        return self._stems.get(path) if own or "/" in written.strip("/") else None

    def _is_plainly_a_path(self, document: Document, offset: int, written: str, target: str) -> bool | None:
        """Return True if some text is meant as the path that it is, False if it may be, and None if not."""
        text, end = document.text, offset + len(written)
        if target in self._files and name_of(target) == name_of(written):
            return "/" in written or document.kind.role != "source" or Moves.of(document.kind).words_are_paths
        if written.startswith("/") and text[offset - 1 : offset] not in ("}", ")", ">"):
            return None  # A route of a web site.
        is_in_code = document.kind.role in ("source", "host") and not Moves.of(document.kind).words_are_paths
        if (
            written == ".."
            and is_in_code
            and not (text[offset - 1] in "\"'`" and text[end : end + 1] in "\"'`")
        ):
            return None  # Two dots in a message.
        if is_in_code and not written.strip("./") and _COMPARED.search(text, max(offset - 12, 0), offset):
            return None  # A test for a path that leads upwards.
        if written.startswith(".") or "/" in written.strip("/") or "*" in written:
            return written.startswith(".") or document.kind.role != "source"
        if document.kind.role in ("source", "host"):
            builds = _BUILDS_PATH.search(text, line_start(text, offset), offset)
            return False if builds and text[end : end + 1] in "\"'`" else None
        if document.kind.role in ("template", "data", "prose") or _ARTICLE.search(
            text, max(offset - 6, 0), offset
        ):
            return None
        return None if re.match(r"[\"']?\s*[:=]", text[end : end + 4]) else written.endswith("/")

    def _by_ending(self, document: Document, offset: int, written: str) -> Iterator[TextReference]:
        """Yield a path that is read from a folder which is not known, if only a file that moves ends so."""
        move = self._move
        # A path from the root of one project's site does not lead into another project.
        if written.startswith("/") and not is_under(move.source, self.project_of(document.path)):
            return
        ending = re.sub(r"^(?:[@~]+/|\.*/)+", "", written)
        namesakes = self._by_name.get(name_of(ending), []) if "." in name_of(ending) else []
        for old in namesakes:
            if old in move.files and "/" in old and ending.endswith(f"/{old}"):
                yield TextReference(document, offset + len(written) - len(old), old, move.files[old], False)
                return
        parent = folder_of(move.source)
        if parent and written == name_of(move.source):
            # A path that is put together, as in `join(root, "src", "store")`.
            before = document.text[line_start(document.text, offset) : offset]
            if re.search(rf"\b{re.escape(name_of(parent))}[\"']\s*[,/]\s*[\"']\Z", before):
                yield TextReference(document, offset, written, relative_path(parent, move.target), False)
                return
        ends = [path for path in namesakes if path.endswith(f"/{ending}")]
        if ends and all(path in move.files and not move.files[path].endswith(f"/{ending}") for path in ends):
            base = ends[0].removesuffix(ending)
            new = move.files[ends[0]].removeprefix(base) if move.files[ends[0]].startswith(base) else None
            # A template's name is its path from a folder of templates.
            is_name = len(ends) == 1 and from_folder(ends[0], "template").partition("/")[2] == written
            exact = is_name and new is not None and _is_alone(document, offset, written)
            yield TextReference(document, offset + len(written) - len(ending), ending, new, exact)


def from_folder(path: str, *roles: FolderRole) -> str:
    """Return a path from its first folder of one of these roles on, or "" if it has none."""
    parts = path.split("/")
    names = folder_names(*roles)
    return next(("/".join(parts[n:]) for n, part in enumerate(parts[:-1]) if part in names), "")


def _is_alone(document: Document, offset: int, written: str) -> bool:
    """Return whether some text is a whole string, to which nothing is joined."""
    text, end = document.text, offset + len(written)
    is_whole = text[offset - 1] in "\"'" and text.startswith(text[offset - 1], end)
    return is_whole and not _JOINED.search(text, max(0, offset - 20), offset - 1)


def glob_parts(written: str) -> tuple[bool, str, str]:
    """Return whether a path starts at a root, what follows up to the folder of a wildcard, and the rest."""
    wildcard = re.search(r"[*?{]", written)
    end = written.rfind("/", 0, wildcard.start()) + 1 if wildcard else len(written)
    return written.startswith("/"), written[:end].removeprefix("/"), written[end:]


def _named_alike(new: str, old: str, named: str) -> str:
    """Return a file's new path, less what the path `named` leaves out of the old one."""
    if named == old:
        return new
    stem = name_of(new).rpartition(".")[0] or name_of(new)
    return join(folder_of(new), stem if name_of(old).startswith(name_of(named)) else stem.lstrip("_"))


def import_spans(document: Document) -> list[tuple[int, int]]:
    """Return where a file's imports name their modules."""
    found = Moves.of(document.kind).rewritten_imports(document)
    return [(each.offset, each.offset + len(each.module)) for each in found]
