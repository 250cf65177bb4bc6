"""The options of a command line and the keys of configs that may become a function's keyword arguments.

`main(**vars(arguments))` passes `--dry-run` as `dry_run`, and `Model(**settings)` any key of a file.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from truename.analysis.audit import text_sites
from truename.analysis.audit.usage import Hit
from truename.analysis.symbols.places import Place
from truename.syntax import Site, readings
from truename.workspace.call import Call


def find(call: Call, parameter: Place, function: Place, *, spreads: bool) -> list[Hit]:
    """Return those of a parameter. `spreads`: some call of its function spreads a mapping. Blocks."""
    return [*(_options(call, parameter) if spreads else ()), *_keys(call, parameter, function, spreads)]


def _options(call: Call, parameter: Place) -> Iterator[Hit]:
    word = parameter.name.replace("_", "-")
    declaring = re.compile(
        rf"""add_(?:argument|option)\(\s*(?:["']-\w["'],\s*)?["']--({re.escape(word)})["']"""
    )
    for document in map(call.document, text_sites.files_of_family(call, parameter, word.partition("-")[0])):
        for found in declaring.finditer(document.text):
            yield Hit(document, Site(word, found.start(1), "string"), reason="compound")


def _keys(call: Call, parameter: Place, function: Place, spreads: bool) -> Iterator[Hit]:
    """Yield the keys in the project's configs. If no call spreads one, they must name the function."""
    assert function.declaration
    callee = function.declaration.scope[-1] if function.kind == "constructor" else function.name
    for path in call.snapshot.mentioning(parameter.name):
        if call.kind(path).family or text_sites.is_for_a_tool(call, path):
            continue
        document = call.document(path)
        if spreads or any(site.receiver for site in readings.text_sites(document, callee)):
            keys = (site for site in readings.text_sites(document, parameter.name) if site.form == "setting")
            yield from (Hit(document, replace(site, role="string"), reason="other_language") for site in keys)
