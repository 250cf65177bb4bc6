"""Includes. The compiler's search path is unknown, so a header is found by the end of its path."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from truename.languages.resolver import ProjectView, Resolver, closest
from truename.syntax import Import
from truename.text.paths import folder_of, join

_SEARCHED = ("", "include", "inc", "src")


class C(Resolver):
    import_words = ("include", "import")

    def __init__(self, project: ProjectView) -> None:
        super().__init__(project)
        self._folder_names = {".", "..", *(name for path in self.paths for name in path.split("/")[:-1])}

    def resolve(self, path: str, found: Import) -> Sequence[str] | None:
        written = found.module.replace("\\", "/")
        if not found.system and (beside := join(folder_of(path), written)) in self.paths:
            return [beside]
        ending = "/".join(part for part in join(written).split("/") if part != "..")
        named = self.project.named(ending.rpartition("/")[2])
        matches = [each for each in named if f"/{each}".endswith(f"/{ending}") and each != path]
        if found.system and "/" not in ending:
            # `<time.h>` is hardly ever `util/time.h`, and `<version>` is never a data file.
            matches = [
                each for each in matches if "." in ending and folder_of(each).rpartition("/")[2] in _SEARCHED
            ]
        # Of several headers that are equally near, only the build knows the right one, so all count.
        foreign = found.system or ("/" in written and written.partition("/")[0] not in self._folder_names)
        return closest(path, matches) or (() if foreign else None)

    def clues(self, target: str) -> tuple[Iterable[str], str | None]:
        return [target.rpartition("/")[2]], None
