"""Following Java classes to their new packages: `package` lines, imports and qualified names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from truename import syntax
from truename.languages.java.imports import Java
from truename.languages.semantics.import_edits import ImportChanges, ImportEdits
from truename.languages.semantics.import_statements import Binding
from truename.languages.semantics.moves import Doubt, Moves, OwnPlace, Relocation
from truename.languages.semantics.signatures import Signatures
from truename.syntax import CALLABLE_KINDS, CODE_ROLES, Declaration, Site
from truename.text.document import Document
from truename.text.paths import ancestors, folder_of, name_of
from truename.text.splice import Edit

_CLAUSE = re.compile(r"^[ \t]*package\s+([\w.]+)\s*;\s*", re.MULTILINE)
# A resource whose name has no leading slash is looked for in the class's own package.
_RESOURCE = re.compile(r"(?:\.class|getClass\(\))\s*\.(getResource\w*)\(\s*(?!\"/)")


@dataclass(frozen=True)
class _Class:
    """A top-level type, with its package before and after the move."""

    document: Document
    declaration: Declaration
    package: str
    new_package: str


class JavaMoves(Moves):
    rewrites = True

    def rewrite(self, relocation: Relocation) -> None:
        before, move = relocation.before, relocation.move
        assert isinstance(before, Java)
        packages = {}
        for old, new in move.files.items():
            if not old.endswith(".java"):
                continue
            if name_of(old) != name_of(new):
                relocation.blockers.append(
                    f"{name_of(old)} must keep the name of its class; rename the class instead."
                )
            package = _new_package(before, old, new)
            if package is None:
                relocation.blockers.append(
                    f"{folder_of(new) or 'The root'} is no package of a source folder."
                )
            elif package != syntax.package(relocation.code(old)):
                packages[old] = package
        left = {syntax.package(relocation.code(path)) for path in packages}
        files = {*packages, *(path for package in left for path in before.files_of(package))}
        classes = [
            _Class(
                document,
                each,
                syntax.package(document),
                packages.get(document.path, syntax.package(document)),
            )
            for document in map(relocation.code, sorted(files))
            for each in syntax.outline(document)
        ]
        moved = [each for each in classes if each.package != each.new_package]
        for each in moved:
            old_name, new_name = (
                f"{package}.{each.declaration.name}" for package in (each.package, each.new_package)
            )
            relocation.names |= {old_name: new_name.lstrip(".")} if each.package else {}
        emptied = {each.package: each.new_package for each in moved}
        emptied = {old: new for old, new in emptied.items() if packages.keys() >= set(before.files_of(old))}
        relocation.names |= {old: new for old, new in emptied.items() if "." in old}
        users = {path for each in moved for path in relocation.holding(each.declaration.name)}
        for path in sorted({*users, *relocation.involved, *packages}):
            document = relocation.code(path)
            _rewrite_file(
                relocation, document, packages.get(path, syntax.package(document)), classes, emptied
            )

    def own_places(self, document: Document) -> Iterator[OwnPlace]:
        # Resources lie in a tree of their own, so the level is above any folder that moves.
        return (OwnPlace(found.start(1), found[1], 0) for found in _RESOURCE.finditer(document.text))


def _new_package(before: Java, old: str, new: str) -> str | None:
    """Return the package that a new path stands for, or None if it lies in no source folder."""
    for folder in (*ancestors(folder_of(new)), folder_of(old)):
        package = before.package_of(folder)
        suffix = (package or "").replace(".", "/")
        if (
            package is not None
            and folder.endswith(suffix)
            and new.startswith(root := folder.removesuffix(suffix))
        ):
            break
    else:
        found = re.match(r"(?:.*/)?src/\w+/java/", new)
        if not found:
            return None
        root = found[0]
    parts = folder_of(new.removeprefix(root)).strip("/").split("/")
    return ".".join(parts) if parts == [""] or all(part.isidentifier() for part in parts) else None


def _rewrite_file(
    relocation: Relocation,
    document: Document,
    new_package: str,
    classes: list[_Class],
    emptied: dict[str, str],
) -> None:
    editor, changes, package = ImportEdits.of(document.kind), ImportChanges(), syntax.package(document)
    bindings = editor.bindings(document)
    edits = [] if package == new_package else [_package_edit(document, new_package)]
    starred = {each.module for each in bindings if each.name == "*"}
    for binding in bindings:
        whole = f"{binding.module}.{binding.name}"
        known = next(
            (name for name in relocation.names if f"{whole}.".startswith(f"{name}.") and name not in emptied),
            "",
        )
        module = (
            (relocation.names[known] + whole.removeprefix(known)).rpartition(".")[0]
            if known
            else binding.module
        )
        module = emptied.get(module, module) if binding.name == "*" else module
        if module == new_package and (module, package) != (binding.module, new_package):
            changes.removed.append(binding)
        elif module != binding.module:
            changes.retarget(binding, module=module)
    for each in classes:
        name = each.declaration.name
        sites = [site for site in syntax.sites(document, name) if site.role in CODE_ROLES - {"import"}]
        if each.package != each.new_package:
            qualified = (site.offset - 1 for site in sites if each.package and site.receiver == each.package)
            edits += (Edit(end - len(each.package), end, each.new_package) for end in qualified)
        plain = [site for site in sites if not site.receiver]
        named = any(binding.local == name for binding in bindings) or any(
            site.role == "declaration" for site in plain
        )
        seen = each.package == package or (
            each.package in starred and emptied.get(each.package) != each.new_package
        )
        if plain and seen and not named and each.new_package not in (new_package, *starred):
            changes.add(Binding(each.new_package, name, name))
        if plain and each.package == package and each.new_package != new_package:
            relocation.doubts += _private_uses(document, each, plain[0])
    if edits or changes:
        relocation.texts[document.path] = editor.rewrite_with(
            document, edits, changes, editor.style(document)
        )


def _package_edit(document: Document, package: str) -> Edit:
    clause = _CLAUSE.search(document.text)
    if clause is None:
        return Edit(0, 0, f"package {package};{document.newline * 2}")
    return Edit(*clause.span(1), package) if package else Edit(*clause.span(), "")


def _private_uses(document: Document, used: _Class, first: Site) -> Iterator[Doubt]:
    """Yield a file's uses of what only its package may use, in a class that is in another one afterwards."""

    def is_open(declaration: Declaration) -> bool:
        head = used.document.text[declaration.signature[0] : declaration.offset]
        implied = declaration.kind == "enum_member" or (
            declaration.parent and declaration.parent.kind == "interface"
        )
        component = declaration.parent and declaration.start < declaration.parent.signature[1]
        return bool(implied or component or re.search(r"\b(?:public|private)\b", head))

    if not is_open(used.declaration) or (not used.new_package and used.package):
        yield Doubt(document, first.offset, first.word)
    for member in (each for each in used.declaration.children if not is_open(each)):
        sites = [site for site in syntax.sites(document, member.name) if site.role in ("call", "use")]
        reaching = (site for site in sites if site.receiver or site.role == "call")
        if closed := next((one for one in reaching if _may_need(document, one, used, member)), None):
            yield Doubt(document, closed.offset, member.name)


def _may_need(document: Document, site: Site, used: _Class, member: Declaration) -> bool:
    """Return False for a site that means another overload, or that a subclass may keep from any package."""
    facet = Signatures.of(document.kind)
    if member.kind in CALLABLE_KINDS:
        given, listed = facet.arguments(document, site), facet.parameters(used.document, member)
        if given is None and not document.text.endswith("::", 0, site.offset):
            return False
        is_fixed = listed and not any(one.is_variadic for one in listed.parameters)
        if given and listed and is_fixed and len(given.arguments) != len(listed.parameters):
            return False
    around = syntax.enclosing(document, site.offset)
    while around and not any(base.name == used.declaration.name for base in around.bases):
        around = around.parent
    is_protected = "protected" in used.document.text[member.signature[0] : member.offset].split()
    is_inherited = member.kind != "constructor" and site.receiver in ("", "this", "super")
    return not (around and is_protected and is_inherited)
