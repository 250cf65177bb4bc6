"""The bases that go through the fields of each class that extends them, or make a key of its name."""

from __future__ import annotations

import asyncio
import re

from truename.analysis.audit.exposure import Exposure
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import HiddenCaller
from truename.analysis.libraries import QUOTED, Libraries, pattern_for
from truename.analysis.symbols import resolve
from truename.analysis.symbols.places import Place
from truename.languages.semantics.formats import Formats
from truename.syntax import spelling

# A test by which a listing of members keeps only the methods.
_FOR_METHODS = re.compile(r"(?<!not )\bcallable\(|\bis(?:method|function)\b")


async def of_field(found: Findings, exposed: Exposure) -> HiddenCaller | None:
    """Return why a field's name may be a key, as a base or a metaclass lists the fields."""
    main, formats = found.main, Formats.of(found.main.document.kind)
    assert main.declaration
    is_field = main.is_declarative and formats.is_encoded_by_name(main.document, main.declaration)
    if not (is_field and exposed.owners and exposed.uses.is_public(main.document, main.declaration)):
        return None
    owner = exposed.owners[0]
    if lister := await _lister(found, formats, owner):
        message = f"{lister.name} goes through the fields of {owner.name}, and may make a key of {main.name}."
        return HiddenCaller(message, ("rename", "delete"))
    for base in exposed.bases.foreign:
        if base.declaration and formats.reads_environment(base.document, base.declaration):
            message = (
                f"Its class extends {base.name}, which fills {main.name} from the environment by that name."
            )
            return HiddenCaller(message, ("rename",))
    return None


def lister_of(found: Findings, exposed: Exposure) -> HiddenCaller | None:
    """Return why a member that no code names may be in use: its class, or a base, lists its own members."""
    main, pattern = found.main, Formats.of(found.main.document.kind).lists_itself
    assert main.declaration
    if not (pattern and exposed.uses.is_public(main.document, main.declaration)):
        return None
    own = (
        kind for kind in (*exposed.owners[:1], *found.ancestors) if found.call.snapshot.is_project(kind.path)
    )
    for kind in own:
        text, methods = kind.document.text, kind.declaration.children if kind.declaration else []
        for method in (one for one in methods if not one.implicit or one.kind == "constructor"):
            listing = pattern.search(text, method.start, method.end)
            wanted = [*spelling.templates(text, method.start, method.end)] if listing else []
            if main.kind == "field" and _FOR_METHODS.search(text, method.start, method.end):
                continue
            if listing and (not wanted or any(one.hole(main.name) for one in wanted)):
                where = f"{kind.path}:{kind.document.line_of(listing.start())}"
                return HiddenCaller(f"{where} goes through the members of its class.", ("rename", "delete"))
    return None


async def of_class(found: Findings, exposed: Exposure) -> HiddenCaller | None:
    """Return why the library of a base may name something after a class, such as its table."""
    main, formats = found.main, Formats.of(found.main.document.kind)
    declared = main.declaration
    assert declared
    is_stored = not formats.declares_columns or any(child.kind == "field" for child in declared.children)
    if not (formats.derived_name and is_stored) or formats.names_itself(main.document, declared):
        return None
    # A base that a library builds while it runs, as `db.Model`, has its code anywhere in that library.
    built = [one for holders in exposed.bases.built.values() for one in holders]

    def deriving() -> str:
        libraries = Libraries(found.call, main.path)
        modules = libraries.implementing(base.path for base in exposed.bases.foreign)
        modules += libraries.around(libraries.implementing(base.path for base in built))
        if _leaves_out_the_keyword(found, formats) and libraries.spelling(
            formats.storing_keyword[0], pattern_for(formats.storing_keyword[0], QUOTED), modules
        ):
            return ""
        return libraries.spelling(formats.name_member, formats.derived_name, modules)

    library = await asyncio.to_thread(deriving) if built or exposed.bases.foreign else ""
    message = f"It extends a class of {library}, which makes other names from that of {main.name}."
    return HiddenCaller(message, ("rename", "delete")) if library else None


def _leaves_out_the_keyword(found: Findings, formats: Formats) -> bool:
    """Return whether other classes ask to be stored by a keyword of their head, and ours does not. Blocks."""
    (word, asking), call, main = formats.storing_keyword, found.call, found.main
    assert main.declaration
    if not word or re.search(asking, main.document.text[slice(*main.declaration.signature)]):
        return False
    return any(re.search(asking, call.document(path).text) for path in call.snapshot.containing(word))


async def _lister(found: Findings, formats: Formats, owner: Place) -> Place | None:
    """Return the project's own base or metaclass that records the fields of a type by name."""
    is_project = found.call.snapshot.is_project
    for kind in (owner, *found.ancestors) if formats.builder and found.can_ask else ():
        assert formats.builder
        if not (kind.declaration and is_project(kind.path)):
            continue
        if kind != owner and formats.lists_fields(kind.document, kind.declaration, builds=False):
            return kind
        named = formats.builder.search(kind.document.text, *kind.declaration.signature)
        with found.surviving():
            for each in await resolve.definitions(found.call, kind.document, named.start(1)) if named else ():
                declared = each.declaration if is_project(each.path) else None
                if declared and formats.lists_fields(each.document, declared, builds=True):
                    return each
    return None
