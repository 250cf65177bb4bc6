"""Proofs that an undecided site cannot mean the symbol, from what the project's files can reach."""

from __future__ import annotations

import asyncio
import re

from truename import syntax
from truename.analysis import imports
from truename.analysis.audit import exposure
from truename.analysis.audit.exposure import Exposure
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.infer_receiver import libraries_have
from truename.analysis.audit.proofs import (
    component_properties,
    foreign_keywords,
    indirect_calls,
    own_objects,
    unshared_literals,
)
from truename.analysis.audit.usage import Hit
from truename.analysis.audit.verdict import Resolution
from truename.analysis.symbols import module_uses, places
from truename.analysis.symbols.places import Key, Place
from truename.languages.semantics.dependencies import Dependencies
from truename.languages.semantics.editing import Editing
from truename.languages.semantics.mocks import Mocks
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.text.document import Document
from truename.text.paths import folder_of, nearest

_PACKAGE = re.compile(r"@[\w.-]+/[\w.-]+|\w[\w-]*")


async def drop_the_unreachable(found: Findings) -> None:
    """Take the possible sites out of the verdicts that no value of ours can arrive at."""
    if found.no_server or not found.call.snapshot.is_project(found.main.path):
        return
    proofs = (
        _in_other_applications,
        _of_unconnected_types,
        _of_other_packages,
        _on_other_objects,
        foreign_keywords.among,
        own_objects.of_abstract,
        own_objects.under_unknown_bases,
        _exports_of_mocked_modules,
        _options_of_tools,
        unshared_literals.among,
        component_properties.beyond_its_tags,
        indirect_calls.in_fields,
        indirect_calls.in_variables,
        indirect_calls.of_held_classes,
        indirect_calls.of_local_closures,
    )
    for proof in proofs:
        doubtful = [
            hit for hit in found.verdicts.values() if hit.reason in ("untyped", "key", "protocol", "indirect")
        ]
        for hit in await proof(found, doubtful) if doubtful else ():
            del found.verdicts[hit.key]


async def _in_other_applications(found: Findings, hits: list[Hit]) -> list[Hit]:
    """Return the sites in projects of the repository that no chain of imports joins to ours."""
    call, main = found.call, found.main
    manifest = main.symbols.stub_manifest
    if not (manifest and imports.covers(main.document.kind)):
        return []
    projects = {folder_of(path) for path in call.snapshot.files if path.rpartition("/")[2] == manifest}
    own = nearest(main.path, projects)
    apart = [hit for hit in hits if nearest(hit.document.path, projects) != own]
    if not apart:
        return []
    graph = await imports.graph(call)

    def joined() -> set[str]:
        users = {main.path, *graph.dependents([main.path])}
        # An import that leads nowhere may be of our package, by a name that only an install would resolve.
        package = own.rpartition("/")[2]
        lost = {path for path, links in graph.links.items() for link in links if _may_name(link, package)}
        users |= lost | graph.dependents(lost).keys()
        return {nearest(path, projects) for path in (*users, *graph.dependencies(users))}

    reached = await asyncio.to_thread(joined)
    return [hit for hit in apart if nearest(hit.document.path, projects) not in reached]


def _may_name(link: imports.Link, package: str) -> bool:
    return (
        not link.targets
        and not link.source.module.startswith(".")
        and package in link.source.module.split("/")
    )


async def _of_unconnected_types(found: Findings, hits: list[Hit]) -> list[Hit]:
    """Return the fields of other types that have our shape, if no file imports both them and ours."""
    main = found.main
    alike = [hit for hit in hits if hit.reason == "protocol"]
    if not (alike and main.symbols.checks_shapes and main.kind == "field"):
        return []
    graph = await imports.graph(found.call)
    reaching = {main.path, *(hit.document.path for hit in found.verdicts.values() if not hit.reason)}

    def unconnected() -> list[Hit]:
        # Two steps pass through a file that only exports the type again.
        users = reaching | graph.dependents([main.path], 2).keys()
        near = users | graph.dependencies(users, 2).keys()
        declaring = {
            hit.key: {p.path for p in found.resolutions.get(hit.key, Resolution()).targets} for hit in alike
        }
        return [hit for hit in alike if near.isdisjoint({hit.document.path, *declaring[hit.key]})]

    return await asyncio.to_thread(unconnected)


async def _of_other_packages(found: Findings, hits: list[Hit]) -> list[Hit]:
    """Return the names that a file imports from a dependency which is declared, but is not installed.

    For a member, return the names that are taken from a module, or imported from a package.
    """
    call, main = found.call, found.main
    folders = {part.replace("-", "_") for part in main.symbols.stem(main.path).split("/")}
    # A path from one of these may lead to a module whose export is an object of ours.
    top_folders = folders if main.symbols.checks_shapes else set()

    def is_declared(module: str) -> bool:
        package = _PACKAGE.match(module)
        if package is None or package[0].rpartition("/")[2].replace("-", "_") in folders:
            return False
        manifests = filter(call.catalog.is_manifest, call.snapshot.mentioning(package[0]))
        own = re.compile(
            rf"""name"?\s*[:=]\s*"{re.escape(package[0])}"|"{re.escape(package[0])}":\s*"(?:workspace|file|link):"""
        )
        texts = [call.document(path).text for path in manifests]
        return bool(texts) and not any(map(own.search, texts))

    def is_imported(hit: Hit) -> bool:
        # An object of the package may offer the names of a module that it has loaded, as `settings` does.
        if hit.site.receiver and may_be_loaded and not is_in_a_module(hit):
            return False
        word = hit.site.receiver.partition(".")[0] or hit.site.word
        modules = [
            one.module for one in syntax.imports(hit.document) if any(local == word for _, local in one.names)
        ]
        is_hidden = bool(hit.site.receiver) and _is_rebound(hit.document, word)
        return bool(modules) and all(map(is_declared, modules)) and not is_hidden

    def is_in_a_module(hit: Hit) -> bool:
        whole = (one.module for one in syntax.imports(hit.document) if not one.names)
        is_named_so = any(f"{module}.".startswith(f"{hit.site.receiver}.") for module in whole)
        return is_named_so and not _is_rebound(hit.document, hit.site.receiver.partition(".")[0])

    def is_no_member(hit: Hit) -> bool:
        document, site = hit.document, hit.site
        if site.receiver[:1].isupper() and is_inherent:
            return is_imported(hit)
        if site.receiver or document.kind.host or main.is_key:
            return is_in_a_module(hit)
        is_bound = any(
            local == site.word
            for one in syntax.imports(document)
            if _PACKAGE.match(one.module) and one.module.partition("/")[0] not in top_folders
            for _, local in one.names
        )
        return is_bound and not Editing.of(document.kind).is_shorthand_key(document, site.offset)

    untyped = [hit for hit in hits if hit.reason == "untyped"]
    may_be_loaded = False
    # A dependency's type has a member of ours only through a trait.
    is_inherent = (
        Uses.of(main.document.kind).resolves_every_name and not main.is_abstract and not found.judge.relations
    )
    if not main.is_member and any(hit.site.receiver for hit in untyped):
        module = await module_uses.of(call, main.path, quick=found.mode == "quick")
        may_be_loaded = module.named or module.handed_on or module.is_imported_by_tests_alone(call)
    return await asyncio.to_thread(
        lambda: list(filter(is_no_member if main.is_member else is_imported, untyped))
    )


def _is_rebound(document: Document, word: str) -> bool:
    """Return whether a file binds a name other than by an import, so that it need not mean a module there."""
    import_lines = {document.line_of(one.offset) for one in syntax.imports(document)}
    return any(
        (site.role in ("binding", "declaration") or site.write)
        and document.line_of(site.offset) not in import_lines
        for site in places.sites(document, word)
        if not site.receiver
    )


async def _on_other_objects(found: Findings, hits: list[Hit]) -> list[Hit]:
    """Return the members of unknown objects, if ours is no member and nothing has its module as an object."""
    main = found.main
    members = [
        hit for hit in hits if hit.reason == "untyped" and hit.site.receiver and hit.site.role != "import"
    ]
    if main.is_member or not (members and main.declaration) or main.declaration.local:
        return []
    # A component also has its properties as the members of one object.
    if await asyncio.to_thread(main.symbols.is_property, main.document, main.offset):
        members = [hit for hit in members if hit.document != main.document or hit.site.receiver[0] != "$"]
    exposed = await exposure.of(found)
    if not (exposed.uses.modules_are_values and imports.covers(main.document.kind)):
        return []
    if exposed.uses.is_never_a_member(main.document, main.declaration):
        return members
    # A module that builds its own export may hand that object to anything.
    is_the_export = exposed.uses.is_known_only_to_its_file(main.document, main.declaration)
    if "*" in exposed.uses.default_names(main.document) and not is_the_export:
        return []
    reaching = {hit.document.path for hit in found.verdicts.values() if not hit.reason}
    modules = await indirect_calls.own_modules(found, reaching)
    if any(module.named or module.handed_on for module in modules) or not modules[0].importers:
        return []
    # An import that the server cannot follow may still be of our module.
    names = {main.symbols.module_parts(path)[-1] for module in modules for path in module.paths}
    importers = {path for module in modules for path in module.importers}
    proxied = await asyncio.to_thread(_on_proxies, found, exposed, members)
    return [
        hit
        for hit in members
        if names.isdisjoint(hit.site.receiver.split("."))
        and not (hit.document.path in importers and "." not in hit.site.receiver and _is_imported(hit))
        and hit.key not in proxied
        and names.isdisjoint(_replaced_modules(hit))
        and not _is_on_a_loaded_module(hit)
    ]


def _is_on_a_loaded_module(hit: Hit) -> bool:
    """Return whether a site's receiver is a module that code has got by a computed name, and so any one."""
    uses, name = Uses.of(hit.document.kind), re.escape(hit.site.receiver.rpartition(".")[2])
    line = hit.document.line_span(hit.document.line_of(hit.site.offset))[0]
    # What stands before the site on its line, and what its receiver is assigned.
    sources = [hit.document.text[line : hit.site.offset], *re.findall(rf"\b{name} = (.*)", hit.document.text)]
    ways = filter(None, (uses.computed_import, uses.unimported_module))
    return any(way.search(source) for way in ways for source in sources)


def _on_proxies(found: Findings, exposed: Exposure, hits: list[Hit]) -> set[Key]:
    """Return the calls that may reach a registered function through an object that offers it by name. Blocks.

    Where a library registers it and some class has a method of its name, the object must show signs of that:
    it is known to make up its members, or is named like the one that registers.
    """
    main, calls = found.main, [hit for hit in hits if hit.site.role == "call"]
    if not (calls and main.declaration and exposed.is_registered):
        return set()
    declared = (Place.at(d, site.offset) for d, site in found.uses.values() if site.role == "declaration")
    has_namesake = any(place.is_member for place in declared) or libraries_have(found, main.name)
    if exposed.is_registered_by_project or not has_namesake:
        return {hit.key for hit in calls}
    own = (hit for hit in found.verdicts.values() if not hit.reason and hit.site.role == "use")
    lines = [*main.declaration.decorators, *(places.excerpt(hit.document, hit.site.offset) for hit in own)]
    registrars = {word for line in lines for word in re.findall(r"(\w+)\.\w+(?:\(|\Z)", line)}
    return {
        hit.key
        for hit in calls
        if found.resolutions.get(hit.key, Resolution()).targets
        or not registrars.isdisjoint(hit.site.receiver.split("."))
    }


async def _exports_of_mocked_modules(found: Findings, hits: list[Hit]) -> list[Hit]:
    """Return the keys that stand for a module's exports in a test, if no module is an object of our type."""
    main, uses = found.main, Uses.of(found.main.document.kind)
    keys = [hit for hit in hits if hit.reason == "key"]
    if not (keys and main.declaration and main.declaration.scope):
        return []
    owner = main.declaration.scope[-1]

    def exports() -> list[Hit]:
        mocked = [hit for hit in keys if Mocks.of(hit.document.kind).factory_of(hit.document, hit.site)]
        if not mocked:
            return []
        sure = (hit.document for hit in found.verdicts.values() if not hit.reason)
        naming = map(found.call.document, found.call.snapshot.containing(owner))
        return [] if any("*" in uses.default_names(document) for document in (*sure, *naming)) else mocked

    return await asyncio.to_thread(exports)


async def _options_of_tools(found: Findings, hits: list[Hit]) -> list[Hit]:
    """Return the keys in a dependency's config, such as `jest.config.js`, if it imports none of ours."""
    call = found.call

    def is_a_tools(document: Document) -> bool:
        tool, facet = Uses.of(document.kind).tool_of_config(document), Dependencies.of(document.kind)
        manifests = filter(call.catalog.is_manifest, call.snapshot.mentioning(tool) if tool else ())
        return any(facet.declares_dependency(call.document(path), tool) for path in manifests)

    keys = [hit for hit in hits if hit.reason == "key" and hit.document.path != found.main.path]
    return await asyncio.to_thread(lambda: [hit for hit in keys if is_a_tools(hit.document)])


def _replaced_modules(hit: Hit) -> list[str]:
    """Return the names of the modules for which a site's file has mocks, if it is a test."""
    document = hit.document
    is_test = Testing.of(document.kind).is_test_code(document.path)
    return [mock.name for mock in Mocks.of(document.kind).replaced_in(document)] if is_test else []


def _is_imported(hit: Hit) -> bool:
    """Return whether a site's receiver is a name that its file imports."""
    return any(local == hit.site.receiver for one in syntax.imports(hit.document) for _, local in one.names)
