"""The application that a Django model belongs to by its file's place, and when models can be loaded."""

from __future__ import annotations

import re

from truename import syntax
from truename.frameworks.base import Declared, Project, Stage
from truename.text.document import Document
from truename.text.paths import is_under, join, name_of

_MODELS = re.compile(r"(.*?)/?\bmodels(?:\.py\Z|/)")
_HAS_NO_APP = re.compile(r"\b(?:app_label =|abstract = True)")
_CONFIGURES = re.compile(r"(?m)^INSTALLED_APPS\b|^class \w+\((?:\w+\.)?AppConfig\)")
_EXTENDS_A_CONFIG = re.compile(r"(?m)^class \w+\([\w.]*Config\)")
_DECLARES_A_MODEL = re.compile(r"(?m)^class \w+\(.*\bmodels\.Model\b")
_LOOKS_A_MODEL_UP = re.compile(r"(?m)^\w+ = (?:\w+\.)?get_model\(")
_TAKES_THE_USER = re.compile(r"(?m)^\w+ = get_user_model\(\)")
_WITH_MODELS = re.compile(
    r"django\.contrib\.(?:auth|contenttypes|sessions|sites)\.(?:models|forms|views|admin)"
)


def _needs_the_applications(document: Document) -> bool:
    imported = (one.module for one in syntax.imports(document) if not one.deferred)
    loading = (_DECLARES_A_MODEL, _LOOKS_A_MODEL_UP, _TAKES_THE_USER)
    return any(one.search(document.text) for one in loading) or any(map(_WITH_MODELS.fullmatch, imported))


def _configures(document: Document) -> bool:
    is_an_application = name_of(document.path) == "apps.py" and _EXTENDS_A_CONFIG.search(document.text)
    return bool(is_an_application or _CONFIGURES.search(document.text))


STAGES = (
    Stage("is loaded before Django's models can be", _configures, _needs_the_applications),
    Stage(
        "is loaded before Django has all its models",
        lambda one: _DECLARES_A_MODEL.search(one.text),
        lambda one: _LOOKS_A_MODEL_UP.search(one.text),
    ),
)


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
