"""The strings by which code imports a module, as a package does that loads its names on first use."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from truename.languages.semantics.inference import Inference
from truename.languages.semantics.symbols import Symbols
from truename.languages.semantics.uses import Uses
from truename.text.document import Document
from truename.text.file_kind import FileKind
from truename.text.paths import folder_of, is_under, join, name_of
from truename.workspace.call import Call


class Naming(NamedTuple):
    document: Document
    # Where the module's last name stands.
    offset: int
    is_absolute: bool


def of(call: Call, module: str, kind: FileKind) -> Iterator[Naming]:
    """Yield the strings that are a module's name, in the files of a kind that import by name. Blocks.

    `module` is its path without an extension. The name may be whole, or start with dots. In the index of a
    package that makes up its members, it may also be bare.
    """
    name, importing = name_of(module), Uses.of(kind).importing_words
    if not (importing and name.isidentifier()):
        return
    hook, containing = Inference.of(kind).special_methods["missing"], call.snapshot.containing
    loading = {path for word in importing for path in containing(word)}
    indexes = (
        one for one in containing(hook) if Symbols.of(kind).module_parts(one) == folder_of(one).split("/")
    )
    lazy = {path for path in indexes if is_under(module, folder_of(path))}
    quoted = re.compile(rf"""(?<=["'])(\.*)((?:\w+\.)*){name}(?=(["'.:]))""")
    for path in (one for one in containing(name) if one in loading or one in lazy):
        document = call.document(path)
        for found in quoted.finditer(document.text) if document.kind.family == kind.family else ():
            dots, below, is_whole = len(found[1]), found[2].replace(".", "/") + name, found[3] in "\"'"
            is_here = join(folder_of(path), *[".."] * (dots - 1), below) == module
            if is_here and (dots or (is_whole and path in lazy)):
                yield Naming(document, found.end(2), is_absolute=False)
            elif is_whole and found[2] and not dots and f"/{module}".endswith(f"/{below}"):
                yield Naming(document, found.end(2), is_absolute=True)


def of_file(call: Call, path: str) -> Iterator[Naming]:
    """Yield the same for the module of a file. Blocks."""
    kind = call.kind(path)
    return of(call, "/".join(Symbols.of(kind).module_parts(path)), kind)
