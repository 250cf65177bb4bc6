"""The build output that a project keeps in git. It has its own copy of each symbol, and uses that."""

from __future__ import annotations

from functools import lru_cache

from truename.languages.catalog import folder_names
from truename.languages.semantics.uses import Uses
from truename.text.cache import CacheKey
from truename.text.paths import folders_above, name_of
from truename.workspace.call import Call

_STEMS = CacheKey[set[str]]()


def folder_of_copy(call: Call, path: str, source: str) -> str:
    """Return the build folder of a file that was compiled from the project's sources, or "". Blocks.

    The file must be of the family of `source`, look compiled, and be a bundle or have a source's name.
    The folder that holds `source` is never one.
    """
    folder = _build_folder(path)
    if not folder or folder == _build_folder(source) or call.kind(path).family != call.kind(source).family:
        return ""
    document = call.document(path)
    output = Uses.of(document.kind).output_kind(document)
    is_copy = output == "bundle" or (output == "module" and _stem(path) in _source_stems(call))
    return folder if is_copy else ""


@lru_cache(maxsize=4096)
def _build_folder(path: str) -> str:
    names = folder_names("build")
    if names.isdisjoint(path.split("/")):
        return ""
    return next((folder for folder in folders_above(path) if name_of(folder) in names), "")


def _stem(path: str) -> str:
    return name_of(path).partition(".")[0]


def _source_stems(call: Call) -> set[str]:
    def stems() -> set[str]:
        return {_stem(path) for path in call.snapshot.sources() if not _build_folder(path)}

    return call.snapshot.layout_cache.compute(_STEMS, stems)
