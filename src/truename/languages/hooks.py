"""The code that the data can name, and the filling in of its placeholders."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any

from truename.languages import cpp, layout, python, rust, typescript
from truename.languages.layout import Tree, Unit

LAYOUTS: dict[str, Callable[[Tree], list[Unit]]] = {
    "one": layout.one,
    "folders": layout.folders,
    "each": layout.each,
    "python": python.layout,
    "rust": rust.layout,
    "cpp": cpp.layout,
}
# Layouts that read files which are not watched, and so are worked out for every call.
UNWATCHED_LAYOUTS = ("cpp",)
DIAGNOSTICS = {"tsserver": typescript.diagnostics}
CHECKERS = {"cargo": rust.check}

_PLACEHOLDER = re.compile(r"\{(\w+)\}")


def expand(data: Any, values: Mapping[str, Any]) -> Any:
    """Fill in placeholders. One that stands alone keeps its value's type; if that is None, its key goes."""
    if isinstance(data, Mapping):
        return {
            key: new for key, old in data.items() if (new := expand(old, values)) is not None or old is None
        }
    if isinstance(data, list | tuple):
        return [expand(item, values) for item in data]
    if not isinstance(data, str):
        return data
    if (alone := _PLACEHOLDER.fullmatch(data)) and alone[1] in values:
        return values[alone[1]]
    return _PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), data)
