"""Lua's `require`. The search path is unknown, so a module is found by the end of its file's path."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from truename.languages.resolver import Resolver, closest
from truename.syntax import Import


class Lua(Resolver):
    import_words = ("require", "dofile")

    def resolve(self, path: str, found: Import) -> Sequence[str] | None:
        stem = found.module.removeprefix("./").replace(".", "/")
        endings = (f"/{stem}.lua", f"/{stem}/init.lua")
        named = (each for ending in endings for each in self.project.named(ending.rpartition("/")[2]))
        return closest(path, [each for each in named if f"/{each}".endswith(endings) and each != path])

    def clues(self, target: str) -> tuple[Iterable[str], str | None]:
        return [target.removesuffix(".lua").removesuffix("/init").rpartition("/")[2]], None
