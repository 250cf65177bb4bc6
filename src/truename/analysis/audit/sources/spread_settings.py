"""The options of a command line and the keys of configs that may become a function's keyword arguments.

`main(**vars(arguments))` passes `--dry-run` as `dry_run`, and `Model(**settings)` any key of a file.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from truename.analysis.audit import text_sites
from truename.analysis.audit.sources import names_as_data
from truename.analysis.audit.usage import Hit
from truename.analysis.symbols.places import Place
from truename.syntax import readings
from truename.workspace.call import Call


def find(call: Call, parameter: Place, function: Place, *, spreads: bool) -> list[Hit]:
    """Return those of a parameter. `spreads`: some call of its function spreads a mapping. Blocks."""
    return [
        *(names_as_data.options(call, parameter, parameter.name) if spreads else ()),
        *_keys(call, parameter, function, spreads),
    ]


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
