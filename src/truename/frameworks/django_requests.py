"""The members of the request that Django gives to a view, whose type views seldom state."""

from __future__ import annotations

import re

from truename import syntax
from truename.frameworks.base import Project
from truename.syntax import CALLABLE_KINDS, Site
from truename.syntax.dialect import words
from truename.text.document import Document

# Those of Django's request, and of the one that REST framework wraps around it.
_MEMBERS = words("auth body content_type data encoding headers method path scheme session user")
# Code that treats `request` as only Django's can be treated.
_AS_DJANGOS = re.compile(r"\brequest\.(?:GET|POST|META|FILES|COOKIES|query_params)\b|\brender\(\s*request,")
_VIEW_CLASS = re.compile(r"View(?:Set)?\Z")
_HANDLERS = words("dispatch get post put patch delete list create retrieve update destroy")


def takes_from_one(project: Project, document: Document, site: Site) -> bool:
    """Return whether a site is such a member of the request, in a function that is seen to be a view."""
    if site.receiver not in ("request", "self.request") or site.word not in _MEMBERS:
        return False
    view = syntax.enclosing(document, site.offset) if document.kind.family == "python" else None
    if view is None or view.kind not in CALLABLE_KINDS:
        return False
    head, body = document.text[slice(*view.signature)], document.text[view.signature[1] : view.end]
    is_given = site.receiver != "request" or re.search(r"\(\s*(?:self,\s*)?request\s*[,)]", head)
    if not is_given or re.search(r"(?<![\w(])request(?:, \w+)* (?:=|in) |\bas request\b", body):
        return False
    if _AS_DJANGOS.search(body):
        return True
    if view.parent:
        is_a_handler = site.receiver != "request" or view.name in _HANDLERS
        return is_a_handler and any(_VIEW_CLASS.search(base.name) for base in view.parent.bases)
    routed = re.compile(rf"""\b(?:re_)?path\(\s*r?["'][^"']*["'],\s*(?:\w+\.)*{view.name}\b""")
    return any(routed.search(project.document(path).text) for path in project.containing("urlpatterns"))
