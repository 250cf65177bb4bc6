"""How the shared machinery finds what one language knows, without naming any language."""

from __future__ import annotations

from importlib import import_module
from importlib.util import find_spec
from typing import Any, ClassVar, Self, TypeVar

from truename.text.file_kind import FileKind

T = TypeVar("T")
_LOADED: dict[tuple[type, str], Any] = {}


class Facet:
    """One subject on which languages differ. Its methods are pure: documents in, facts out.

    Each module of `languages/semantics` has a facet whose methods give the cautious answer. A language
    overrides them by a subclass in the module of the same name in its own folder. A language that lacks
    the module is therefore slower or noisier, and never wrong.
    """

    # The name of the module that holds a language's subclass.
    module: ClassVar[str]

    @classmethod
    def of(cls, kind: FileKind) -> Self:
        """Return the facet for a kind of file: its language's own, or else the cautious one."""
        family = kind.family if kind.dialect else ""
        facet: Self | None = _LOADED.get((cls, family))
        if facet is None:
            facet = _LOADED[cls, family] = (subclass_for(cls, family, cls.module) or cls)()
        return facet


def subclass_for(base: type[T], family: str, module: str) -> type[T] | None:
    """Return the subclass of `base` that a module of a language's folder defines, if there is one."""
    package = f"truename.languages.{family}"
    folder = find_spec(package) if family.isidentifier() else None
    if not (folder and folder.submodule_search_locations and find_spec(f"{package}.{module}")):
        return None
    loaded = import_module(f"{package}.{module}")
    classes = (found for found in vars(loaded).values() if isinstance(found, type))
    own = (found for found in classes if found.__module__ == loaded.__name__)
    return next((found for found in own if issubclass(found, base)), None)
