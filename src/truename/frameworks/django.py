"""Django's lookups, lists of fields and templates, tied to a model's members where the model is known."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

from truename import syntax
from truename.frameworks import django_apps, django_requests
from truename.frameworks.base import Declared, Framework, Project, Tie
from truename.syntax import Site, readings, spelling, textual
from truename.syntax.dialect import words
from truename.syntax.trail import children, field
from truename.text.cache import CacheKey
from truename.text.document import Document

if TYPE_CHECKING:
    from tree_sitter import Node

_MANAGER = r"(?:objects|_default_manager|_base_manager)"
_QUERYSET = re.compile(rf"queryset = (?:\w+\.)*(\w+)\.{_MANAGER}\b")
_KEYWORD_METHODS = words("""
    filter exclude get create update get_or_create update_or_create aget acreate aupdate aget_or_create""")
_STRING_METHODS = words("""
    order_by values values_list only defer select_related prefetch_related distinct latest earliest dates""")
# Methods after which a queryset is still one of the same model.
_CHAINING = words(
    "all filter exclude order_by distinct annotate only defer select_related prefetch_related using"
)
_EXPRESSIONS = words("Q F Count Sum Min Max Avg Lower Upper")
_SHORTCUTS = words("get_object_or_404 get_list_or_404")
# Attributes of an admin, a view, a form or a `Meta` whose strings are lookups on its model.
_FIELD_LISTS = words("""
    ordering unique_together get_latest_by fields exclude list_display list_filter search_fields
    readonly_fields list_display_links list_editable raw_id_fields autocomplete_fields date_hierarchy""")
# The first name of a lookup, as a keyword or as a string.
_LOOKUP = re.compile(r"""(?<=[(,\s])([a-z]\w*?)(?:__\w+)?=(?!=)|["'][-^=@]?([a-z]\w*?)(?:__\w+)?["']""")
# Members of every model, and options of queries and of aggregates.
_OF_EVERY_MODEL = words(
    "id pk action_checkbox defaults create_defaults through_defaults default distinct filter output_field"
)
_RELATION = re.compile(r"""\b(?:ForeignKey|OneToOneField|ManyToManyField)\(\s*(?:to=)?["']?(?:\w+\.)*(\w+)""")
_ONE_TO_ONE = re.compile(r"\w+(?::[^=]+)? = (?:\w+\.)?OneToOneField\(")
_RELATED_NAME = re.compile(r"""\brelated_name=["'](\w*)""")
_CLASS = re.compile(r"class (\w+)")
_ACCESSOR_WORDS = CacheKey[set[str]]()
_ACCESSORS = CacheKey[dict[str, list[Declared]]]()
_TAG_LIBRARY = re.compile(r"^from django(?:\.template)? import (?s:.*)\bLibrary\(\)", re.MULTILINE)
_WRAPPERS = words("argument_list keyword_argument list tuple binary_operator parenthesized_expression")


class Django(Framework):
    stages = django_apps.STAGES

    def ties(
        self, project: Project, symbol: Declared, possible: Sequence[tuple[Document, Site]]
    ) -> list[Tie]:
        if not (possible and symbol.declaration.parent and project.containing("django")):
            return []
        models = _Models(project)
        # Any other class may stand in for a request.
        is_of_a_model = models.is_model(Declared(symbol.document, symbol.declaration.parent))
        ties = []
        for document, site in possible:
            # A migration names a field as it was at that time.
            if (
                "migrations" in document.path.split("/")
                or site.word != symbol.declaration.name
                or site.role == "declaration"
            ):
                continue
            if is_of_a_model and django_requests.takes_from_one(project, document, site):
                ties.append(Tie(document, site, ours=False))
                continue
            holder = (
                models.in_code(document, site)
                if document.kind.family == "python"
                else models.in_template(document, site)
            )
            if holder and (member := models.member(holder, site.word)):
                ours = (member.document.path, member.declaration.offset) == (
                    symbol.document.path,
                    symbol.declaration.offset,
                )
                ties.append(Tie(document, site, ours))
        return ties

    def unknown_names(
        self, project: Project, document: Document, spans: Sequence[tuple[int, int]]
    ) -> list[Site]:
        if not project.containing("django"):
            return []
        models = _Models(project)
        written = (one for span in spans for one in _LOOKUP.finditer(document.text, *span))
        sites = (Site(one[one.lastindex or 0], one.start(one.lastindex or 0), "string") for one in written)
        return [
            site
            for site in sites
            if site.word not in _OF_EVERY_MODEL
            and (model := models.in_code(document, site))
            and models.surely_lacks(model, site.word, document)
        ]

    def misplaced(self, project: Project, symbol: Declared, path: str, *, stays_loaded: bool) -> str:
        is_a_model = (
            symbol.declaration.bases
            and "django" in symbol.document.text
            and _Models(project).is_model(symbol)
        )
        return django_apps.misplaced(project, symbol, path, stays_loaded=stays_loaded) if is_a_model else ""

    def attached_as(self, project: Project, word: str) -> list[Declared]:
        # Only a file that may give the name is parsed.
        documents = map(project.document, project.containing("OneToOneField"))
        giving = (
            one
            for one in documents
            if word in one.cache.compute(_ACCESSOR_WORDS, partial(_accessor_words, one))
        )
        return [model for document in giving for model in _reverse_accessors(document).get(word, ())]

    def is_loaded_by_templates(self, document: Document) -> bool:
        return "/templatetags/" in f"/{document.path}" and bool(_TAG_LIBRARY.search(document.text))

    def passes_by_position(self, function: Declared) -> bool:
        document, declared = function
        is_filter = {mark.rpartition(".")[2] for mark in declared.decorators} - {"stringfilter"} == {"filter"}
        takes_a_keyword = "needs_autoescape" in document.text[declared.start : declared.signature[0]]
        return is_filter and not takes_a_keyword and bool(_TAG_LIBRARY.search(document.text))


def _accessor_words(document: Document) -> set[str]:
    classes = (name.lower() for name in _CLASS.findall(document.text))
    return {*classes, *_RELATED_NAME.findall(document.text)}


def _reverse_accessors(document: Document) -> dict[str, list[Declared]]:
    """Return a file's models by the names under which the other side of a one-to-one field has them."""

    def read() -> dict[str, list[Declared]]:
        found: dict[str, list[Declared]] = {}
        for one in syntax.declarations(document):
            if one.kind == "field" and one.parent and _ONE_TO_ONE.match(document.text, one.offset):
                named = _RELATED_NAME.search(document.text, one.offset, one.end)
                name = named[1] if named else one.parent.name.lower()
                found.setdefault(name, []).append(Declared(document, one.parent))
        return found

    return {} if "/migrations/" in document.path else document.cache.compute(_ACCESSORS, read)


class _Models:
    """Finds models by their names. A name that several classes have is not known."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.named = cache(self._named)

    def is_model(self, kind: Declared) -> bool:
        bases = (base.name for each in self._line(kind) for base in each.declaration.bases)
        return any(name in ("Model", "AbstractUser", "AbstractBaseUser") for name in bases)

    def member(self, model: Declared, name: str) -> Declared | None:
        own = (Declared(d, one) for d, kind in self._line(model) for one in kind.children if one.name == name)
        return next(own, None)

    def surely_lacks(self, model: Declared, name: str, document: Document) -> bool:
        """Return whether neither a model, a relation to it, an annotation nor a file declares a name."""
        line = self._line(model)
        known = {"Model", *(each.declaration.name for each in line)}
        if any(base.name not in known for each in line for base in each.declaration.bases):
            return False
        word = re.escape(name.removesuffix("_id").removesuffix("_set"))
        declaring = re.compile(rf"\b{word}(?:_id)?(?: =|: )")
        giving = re.compile(
            rf"""(?i:\bclass {word}\b)|(?:_name=|add_to_class\(|select=\{{)["']{word}["']"""
            rf"|\b(?:annotate|alias|values)\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*?\b{word}="
        )
        if any(declaring.search(d.text, kind.start, kind.end) for d, kind in line):
            return False
        if any(one.name == name for one in syntax.declarations(document)):
            return False
        # A reverse relation is named after its model, and a mixin may give an admin a column.
        classes = self._project.containing(name) + self._project.containing(model.declaration.name)
        texts = [self._project.document(path).text for path in dict.fromkeys(classes)]
        return not any(giving.search(text) or f"def {name}(" in text for text in texts)

    def in_code(self, document: Document, site: Site) -> Declared | None:
        """Return the model in which an attribute, a keyword or a string looks up the name at a site."""
        trail, text = readings.trail_at(document, site.offset), document.text
        if trail.type(1) == "attribute" and trail.fills(0, "attribute"):
            return self._model_of(document, field(trail[1], "object"))
        level = trail.above({"string"}, 1)
        start = trail[0].start_byte
        if level is None and not (trail.type(1) == "keyword_argument" and trail.fills(0, "name")):
            return None
        before = text[start : site.offset].lstrip("-^=@")
        if not re.fullmatch(r"(?:\w+__)?", before) or not re.match(
            r"""(?:_id)?(?:__\w+)?\s*["'=]""", text[site.offset + len(site.word) :][:200]
        ):
            return None
        model = self._queried(document, trail.nodes[: -1 - (level or 0)], is_string=level is not None)
        for step in before.split("__")[:-1]:
            model = model and self._related(model, step)
        return model

    def in_template(self, document: Document, site: Site) -> Declared | None:
        """Return the model of the receiver in `{{ order.customer.name }}`, by the views that use the page."""
        if site.form != "template" or not site.receiver or not re.fullmatch(r"\w+(\.\w+)*", site.receiver):
            return None
        variable, *steps = site.receiver.split(".")
        loops = re.findall(rf"\{{%\s*for\s+{variable}\s+in\s+([\w.]+)", document.text)
        if len(set(loops)) > 1 or re.search(
            rf"\bas {variable}\b|\b{variable}=|, ?{variable} in\b", document.text
        ):
            return None
        if loops:
            variable, *first = loops[0].removesuffix(".all").split(".")
            steps = [*first, *steps]
        given = [*self._given_to(document, variable)]
        model = given[0] if given and all(each == given[0] for each in given) else None
        for step in steps:
            model = model and self._related(model, step)
        return model

    def _given_to(self, page: Document, variable: str) -> Iterator[Declared | None]:
        """Yield the model that each view gives a page under a variable, or None where that is unknown."""
        name = page.path.rpartition("templates/")[2]
        stem = re.split(r"\W", name.rpartition("/")[2])[0]
        for document in map(self._project.document, self._project.mentioning(stem)):
            for quoted in re.finditer(rf"""["']{re.escape(name)}["']""", document.text):
                view = (
                    syntax.enclosing(document, quoted.start()) if document.kind.family == "python" else None
                )
                if view and view.kind == "field" and view.parent:
                    yield self._of_generic_view(Declared(document, view.parent), variable)
                elif view and (
                    key := re.compile(rf"""["']{variable}["']\s*:\s*""").search(
                        document.text, view.start, view.end
                    )
                ):
                    pair = readings.trail_at(document, key.start())
                    level = pair.above({"pair"}, 3)
                    yield self._model_of(document, field(pair[level], "value")) if level else None
                else:
                    yield None
        if conventional := re.fullmatch(r"([a-z0-9]+)_(?:detail|list|form|confirm_delete)", stem):
            word = conventional[1]
            if variable in ("object", "object_list", word, f"{word}_list"):
                yield self.named(word.capitalize())

    def _of_generic_view(self, view: Declared, variable: str) -> Declared | None:
        model = self._declared_model(view)
        text = view.document.text[view.declaration.start : view.declaration.end]
        word = model.declaration.name.lower() if model else ""
        known = variable in ("object", "object_list", word, f"{word}_list")
        return model if known or re.search(rf"""context_object_name = ["']{variable}["']""", text) else None

    def _queried(self, document: Document, above: list[Node], *, is_string: bool) -> Declared | None:
        """Return the model of the call or the list of fields that lies around a node, given its ancestors."""
        is_value = False
        for node in reversed(above):
            if node.type == "call":
                callee = field(node, "function")
                name = _text(document, field(callee, "attribute") or callee)
                if name in _EXPRESSIONS:
                    is_string = is_value = False
                    continue
                if name in _SHORTCUTS and not is_string:
                    return self._model_of(document, next(iter(children(field(node, "arguments"))), None))
                known = _STRING_METHODS if is_string else _KEYWORD_METHODS | {"annotate", "aggregate"}
                if (
                    name in known
                    and not is_value
                    and not (name in ("annotate", "aggregate") and above[-3:-2] == [node])
                ):
                    return self._model_of(document, field(callee, "object"))
                return None if is_string else self.named(name)
            if (
                node.type == "assignment"
                and is_string
                and _text(document, field(node, "left")) in _FIELD_LISTS
            ):
                listed = syntax.enclosing(document, node.start_byte)
                return (
                    self._declared_model(Declared(document, listed.parent))
                    if listed and listed.parent
                    else None
                )
            if node.type not in _WRAPPERS:
                return None
            is_value |= is_string and node.type == "keyword_argument"
        return None

    def _declared_model(self, holder: Declared) -> Declared | None:
        """Return the model that a `Meta`, a view or an admin is about."""
        document, kind = holder
        if kind.name == "Meta" and kind.parent and self.is_model(Declared(document, kind.parent)):
            return Declared(document, kind.parent)
        text = document.text[kind.start : kind.end]
        given = re.findall(r"(?:register\(|\bmodel = )(?:\w+\.)*(\w+)\s*[)\n]", text)
        queried = (_QUERYSET.match(document.text, one.offset) for one in kind.children)
        given += (found[1] for found in queried if found)
        given += re.findall(rf"register\((?:\w+\.)*(\w+),\s*{kind.name}\)", document.text)
        return self.named(given[0]) if len(set(given)) == 1 else None

    def _model_of(self, document: Document, node: Node | None, depth: int = 0) -> Declared | None:
        """Return the model of a class, a manager, a queryset or a row."""
        if node is None or depth > 12:
            return None
        if node.type == "call":
            callee = field(node, "function")
            name = _text(document, field(callee, "attribute") or callee)
            if name in _SHORTCUTS:
                return self._model_of(
                    document, next(iter(children(field(node, "arguments"))), None), depth + 1
                )
            chains = name in _CHAINING or name in ("get", "first", "last", "create", "values", "values_list")
            return (
                self._model_of(document, field(callee, "object"), depth + 1) if chains else self.named(name)
            )
        if node.type == "subscript":
            return self._model_of(document, field(node, "value"), depth + 1)
        if node.type == "attribute":
            name = _text(document, field(node, "attribute"))
            holder = self._model_of(document, field(node, "object"), depth + 1)
            if holder is None:
                return self.named(name)
            return holder if re.fullmatch(_MANAGER, name) else self._related(holder, name)
        return self._of_variable(document, node, depth) if node.type == "identifier" else None

    def _of_variable(self, document: Document, name: Node, depth: int) -> Declared | None:
        word, function = _text(document, name), syntax.enclosing(document, name.start_byte)
        if word[0].isupper() or function is None:
            return self.named(word)
        if word in ("self", "cls") and function.parent:
            return owner if self.is_model(owner := Declared(document, function.parent)) else None
        found = []
        for site in syntax.sites(document, word):
            if site.role == "binding" and function.start <= site.offset < function.end:
                parent = readings.trail_at(document, site.offset)[1]
                value = field(parent, "right") if parent.type in ("assignment", "for_statement") else None
                narrows = value and re.match(rf"{word}\.(\w+)\(", _text(document, value))
                if not (narrows and narrows[1] in _CHAINING):
                    found.append(self._model_of(document, value, depth + 1))
        return found[0] if found and all(each == found[0] for each in found) else None

    def _related(self, model: Declared, name: str) -> Declared | None:
        """Return the model to which a relation or a reverse accessor of a model leads."""
        if member := self.member(model, name):
            target = _RELATION.search(member.document.text, member.declaration.start, member.declaration.end)
            return (model if target[1] == "self" else self.named(target[1])) if target else None
        for document in map(self._project.document, self._project.containing(model.declaration.name)):
            for one in syntax.declarations(document):
                text = document.text[one.start : one.end] if one.kind == "field" and one.parent else ""
                target = _RELATION.search(text)
                if one.parent and target and target[1] == model.declaration.name:
                    given = re.search(r"""related_name=["'](\w+)""", text)
                    default = "".join(spelling.parts(one.parent.name))
                    if name in ((given[1],) if given else (default, f"{default}_set")):
                        return Declared(document, one.parent)
        return None

    def _class(self, name: str) -> Declared | None:
        documents = map(self._project.document, self._project.containing(name) if name.isidentifier() else ())
        heads = (
            d
            for d in documents
            if d.kind.family == "python"
            and any(d.text.endswith("class ", 0, at) for at in textual.whole_words(d.text, name))
        )
        found = [
            Declared(d, one)
            for d in heads
            for one in syntax.declarations(d)
            if (one.name, one.kind) == (name, "class")
        ]
        return found[0] if len(found) == 1 else None

    def _named(self, name: str) -> Declared | None:
        kind = self._class(name) if name[:1].isupper() else None
        return kind if kind and self.is_model(kind) else None

    def _line(self, kind: Declared) -> list[Declared]:
        """Return a class and those of its ancestors that the project declares."""
        line = [kind]
        for each in line:
            bases = (self._class(base.name) for base in each.declaration.bases if base.name != "Model")
            line += [base for base in bases if base and base not in line]
        return line


def _text(document: Document, node: Node | None) -> str:
    return document.text[node.start_byte : node.end_byte] if node else ""
