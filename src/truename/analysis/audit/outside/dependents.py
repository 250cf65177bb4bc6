"""The installed packages that import the project, as its plug-ins do, and so may name its symbols."""

from __future__ import annotations

import re
from collections.abc import Iterator

from truename import syntax
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import CALLED, HiddenCaller, Usage
from truename.analysis.libraries import Libraries
from truename.analysis.symbols import places
from truename.errors import InputError
from truename.languages.semantics.symbols import Symbols
from truename.languages.semantics.uses import Uses
from truename.syntax import CODE_ROLES, Declaration, Site, spelling
from truename.text.document import Document
from truename.workspace.call import Call


def of_symbol(found: Findings, usage: Usage) -> HiddenCaller | None:
    """Return the first site in such a package that may mean the symbol, as a reason. Blocks."""
    call, main = found.call, found.main
    if not main.declaration or main.declaration.is_confined:
        return None
    giving = {main.path, *(hit.document.path for hit in usage.hits if hit.site.role == "import")}
    for document in _importing(call, main.path, main.name):
        for site in _in_code(document, main.name):
            if main.is_member:
                is_ours = _may_be_the_member(main.declaration, document, site)
            else:
                is_ours = any(
                    _is_module(call, path, one) for one in _sources(document, site) for path in giving
                )
            if is_ours:
                return HiddenCaller(f"{_reason(document, site.offset)}, and may use {main.name}.", CALLED)
    return None


def _in_code(document: Document, word: str) -> list[Site]:
    return [site for site in places.sites(document, word) if site.role in CODE_ROLES]


def _may_be_the_member(member: Declaration, document: Document, site: Site) -> bool:
    """Return whether a site uses, sets or overrides a member. A common word counts only beside its class."""
    is_telling = len(spelling.parts(member.name)) > 1 or any(_in_code(document, one) for one in member.scope)
    return is_telling and bool(site.receiver or site.role in ("declaration", "keyword"))


def _sources(document: Document, site: Site) -> list[str]:
    """Return the modules from which a site may take its name, as an import or as their member."""
    if site.role == "import":
        return [
            one.module for one in syntax.imports(document) if any(site.word == name for name, _ in one.names)
        ]
    receiver = spelling.last_name(site.receiver)
    return [module for module in _modules_taken(document) if module.rpartition(".")[2] == receiver]


def of_module(call: Call, path: str) -> list[str]:
    """Return why a file must keep its place, if such a package imports it. Blocks."""
    name = Symbols.of(call.kind(path)).module_parts(path)[-1]
    for document in _importing(call, path, name):
        if any(_is_module(call, path, module) for module in _modules_taken(document)):
            return [f"{_reason(document, document.text.index(name))}, and takes the module {name}."]
    return []


def _reason(document: Document, offset: int) -> str:
    return f"An installed package imports the project at {document.path}:{document.line_of(offset)}"


def _importing(call: Call, path: str, word: str) -> Iterator[Document]:
    """Yield the dependencies' files that hold a word, and import the package that a file is in."""
    package = _top_package(call, path)
    for file in Libraries(call, path).files_naming(package) if package else ():
        try:
            document = call.document(file)
        except InputError as error:
            call.gap(
                "skipped_file", f"A dependency's file that imports the project was not read: {error.message}"
            )
            continue
        if word in document.text and any(
            one.module.partition(".")[0] == package for one in syntax.imports(document)
        ):
            yield document


def _top_package(call: Call, path: str) -> str:
    """Return the name of the outermost package around a file, or "" if it is in none."""
    kind = call.kind(path)
    folders, extension = path.split("/")[:-1], path.rpartition(".")[2]
    for depth, folder in enumerate(folders if Uses.of(kind).has_dotted_modules else (), 1):
        indexes = ("/".join((*folders[:depth], f"{one}.{extension}")) for one in Symbols.of(kind).index_names)
        if any(index in call.snapshot.files for index in indexes):
            return folder
    return ""


def _modules_taken(document: Document) -> Iterator[str]:
    """Yield the modules that a file imports, and the names that it takes from them, which may be modules."""
    for one in syntax.imports(document):
        yield one.module
        yield from (f"{one.module}.{name}" for name, _ in one.names)


def _is_module(call: Call, path: str, module: str) -> bool:
    dotted = ".".join(Symbols.of(call.kind(path)).module_parts(path))
    return module.partition(".")[0] == _top_package(call, path) and bool(
        re.search(rf"(?:\A|\.){re.escape(module)}\Z", dotted)
    )
