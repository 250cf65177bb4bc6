"""The fields of a schema, a form or a serializer that take their values from our member, by its name."""

from __future__ import annotations

from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Hit
from truename.analysis.symbols.places import Place
from truename.languages.semantics.uses import Uses
from truename.syntax import spelling, textual


async def find(found: Findings) -> list[Hit]:
    """Return the namesakes in a library's subclasses that are named after our class, or that name it."""
    main, plain = found.main, Uses.of(found.main.document.kind).plain_modules
    if not (
        main.is_member and main.kind in ("field", "property") and main.symbols.duck_typed and found.can_ask
    ):
        return []
    declared = [
        use for use in found.uses.values() if use.site.role == "declaration" and use.key not in found.verdicts
    ]
    hits = []
    with found.surviving():
        owner = await found.lineage.owner(main) if declared else None
        for use in declared if owner else ():
            assert owner
            field = Place.at(use.document, use.site.offset)
            other = await found.lineage.owner(field) if field.is_member and field.is_declarative else None
            if other and other != owner and _is_about(other, owner):
                bases = (
                    base
                    for base in await found.lineage.ancestors(other)
                    if not (plain and plain.search(base.path))
                )
                foreign = {base for base in bases if not found.call.snapshot.is_project(base.path)}
                # Two classes of one kind, such as two tables, are rivals and no mirrors.
                if foreign and foreign.isdisjoint(found.ancestors):
                    hits.append(Hit(*use, reason="protocol"))
    return hits


def _is_about(kind: Place, owner: Place) -> bool:
    assert kind.declaration
    body = kind.document.text[kind.declaration.start : kind.declaration.end]
    is_named_after = set(spelling.parts(owner.name)) <= set(spelling.parts(kind.name))
    return is_named_after or any(body.endswith("= ", 0, at) for at in textual.whole_words(body, owner.name))
