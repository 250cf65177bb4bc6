"""Ways to reach a symbol that no search for its name finds, and strings that cannot reach it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from truename import syntax
from truename.features import places, survey
from truename.features.places import Place
from truename.features.usage import Hit
from truename.syntax import Site
from truename.workspace.call import Call

_REFLECTION = re.compile(
    r"\b(?:[gs]etattr|hasattr|delattr|globals|locals|vars|eval|exec|__dict__|__getattr__|import_module"
    r"|Reflect|reflect|globalThis|dlsym|forName)\b"
)
_PLAIN_VALUE = re.compile(r"(?:^\s*[\w\s:.]*=|\breturn|\b(?:[pP]rint\w*!?|log)\()\s*[\"'`]$")
# Decorators by which a framework hands out the function's result under the function's name.
_BY_NAME = ("fixture",)


def sites(call: Call, place: Place) -> list[Hit]:
    """Names that are put together, such as `"visit_" + kind`, and fields in format strings. Blocks."""
    if survey.is_local(place):
        return []
    return [*_composed(call, place), *(_in_templates(call, place) if place.is_member else ())]


def callers(
    call: Call, family: Iterable[Place], bases: Sequence[Place], *, deleting: bool = False
) -> list[str]:
    """Why code that cannot be seen may depend on these declarations, as sentences."""
    found = [
        f"It overrides or implements {base.qualified} of a dependency, which calls it by that name."
        for base in bases
        if not call.snapshot.is_project(base.path)
    ][:1]
    for declaration in (place.declaration for place in family if place.declaration):
        if declaration.implicit and not declaration.name.startswith("~"):
            return [*found, f"The language or its library calls {declaration.name} without naming it."]
        if marks := [name for name in declaration.decorators if name.endswith(_BY_NAME)]:
            return [*found, f"It is marked @{marks[0]}, so parameters of its name stand for it."]
    if deleting and not found:
        return [note.message for note in call.notes if note.code == "implicit"][:1]
    return found


def is_inert(hit: Hit, place: Place) -> bool:
    """Whether a string that spells the name is only stored or printed, in a file that looks nothing up."""
    document, site = hit.document, hit.site
    if site.role != "string" or site.receiver or _REFLECTION.search(document.text):
        return False
    # Nothing outside its package can look up a private name of Go.
    if syntax.family(place.path) == "go" and not place.name[0].isupper():
        return True
    if place.is_member or place.declaration is None:
        return False
    before = document.text[document.line_span(document.line_of(site.offset))[0] : site.offset]
    return bool(_PLAIN_VALUE.search(before[-200:]))


def _composed(call: Call, place: Place) -> list[Hit]:
    """Strings from which `getattr` may be given the name."""
    if syntax.family(place.path) != "python":
        return []
    name = place.name
    cuts = [found.start() for found in re.finditer("_", name) if name[: found.start()].strip("_")]
    if not cuts:
        return []
    heads = "|".join(re.escape(name[: cut + 1]) for cut in cuts)
    tails = "|".join(re.escape(name[cut:]) for cut in cuts)
    start = rf"[\"'](?P<head>{heads})(?:(?:%s|\{{[^{{}}\n]*\}})[\"']|[\"']\s*\+)"
    end = rf"(?:[\"'](?:%s|\{{[^{{}}\n]*\}})|\+\s*[\"'])(?P<tail>{tails})[\"']"
    pattern = re.compile(f"{start}|{end}")
    hits = []
    for path in call.snapshot.containing("getattr"):
        document = call.document(path)
        for found in pattern.finditer(document.text):
            around = places.enclosing_callable(document, found.start())
            if "getattr" in (document.text[around.start : around.end] if around else document.text):
                part = found.lastgroup or 0
                hits.append(Hit(document, Site(found[part], found.start(part), "string"), reason="string"))
    return hits


def _in_templates(call: Call, place: Place) -> list[Hit]:
    """`{{.Name}}` in a Go template, `{user.name}` in a format string."""
    field = re.compile(r"(?:\{\{[^{}\n]*|\{[\w.\[\]]*)\.$")
    hits = []
    for path in call.snapshot.containing(place.name):
        document = call.document(path)
        for site in places.sites(document, place.name):
            if site.role != "prose" or not field.search(
                document.text[max(0, site.offset - 200) : site.offset]
            ):
                continue
            if any("string" in kind for kind, _, _ in syntax.ranges(document, site.offset)[:2]):
                hits.append(Hit(document, site, reason="string"))
    return hits
