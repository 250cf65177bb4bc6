"""The application that a Django model belongs to by its file's place, and which names its table."""

from __future__ import annotations

import re

from truename.frameworks.base import Declared, Project
from truename.text.paths import is_under, join, name_of

_MODELS = re.compile(r"(.*?)/?\bmodels(?:\.py\Z|/)")
_HAS_NO_APP = re.compile(r"\b(?:app_label =|abstract = True)")


def misplaced(project: Project, model: Declared, path: str, *, stays_loaded: bool) -> str:
    """Return why a model would be another to Django in the file at a path, or ""."""
    document, declared = model
    old, new = _MODELS.match(document.path), _MODELS.match(path)
    if old is None or _HAS_NO_APP.search(document.text, declared.start, declared.end):
        return ""
    if new is None and is_under(path, old[1]):
        return (
            ""
            if stays_loaded
            else f"Django looks for {declared.name} in the models of {old[1]}, and not in {path}."
        )
    if new and (name_of(new[1]) == name_of(old[1]) or _keeps_its_label(project, old[1], new[1])):
        return ""
    return (
        f"{declared.name} would leave the application {name_of(old[1])}, "
        "after which its table and its migrations are named."
    )


def _keeps_its_label(project: Project, old: str, new: str) -> bool:
    """Return whether an application that gives itself a label moves to a folder that is not there yet."""
    config = join(old, "apps.py")
    has_a_label = config in project.files and re.search(r"(?m)^ +label = ", project.document(config).text)
    return bool(has_a_label) and join(new, "__init__.py") not in project.files
