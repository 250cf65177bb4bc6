"""Moving Python's top-level declarations."""

from __future__ import annotations

import builtins
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from types import MappingProxyType
from typing import TYPE_CHECKING

from truename import syntax
from truename.errors import InputError
from truename.languages.python.import_edits import REPEATED
from truename.languages.python.imports import Python, module_of
from truename.languages.python.statements import export_list, local_imports
from truename.languages.resolver import Resolver
from truename.languages.semantics.import_edits import ImportEdits
from truename.languages.semantics.import_statements import Binding, Style
from truename.languages.semantics.scopes import Scopes, parsed
from truename.languages.semantics.symbol_moves import (
    Export,
    MemberUse,
    Origin,
    SymbolMoves,
    Unit,
    member_use,
    unit_for,
)
from truename.syntax import Import
from truename.syntax.dialect import words
from truename.syntax.source import Source
from truename.syntax.trail import children, field
from truename.text.document import Document
from truename.text.paths import folder_of, folders_above, is_under, join, name_of
from truename.text.splice import Edit, splice

if TYPE_CHECKING:
    from tree_sitter import Node

_OWN_NAME = re.compile(r"\w+(?:\s*:[^=\n]+)?\s*=.*(?<![\w.])__name__\b", re.DOTALL)
# The module's docstring, and its name where that is compared, returned, or part of a key that is no logger's.
_OF_THE_MODULE = re.compile(
    r"(?<![\w.])(?P<word>__doc__\b(?! = )|__spec__(?=\.name)|__name__(?= [!=]= )|(?<=return )__name__"
    r"""|(?<!ogger\()__name__(?= \+ ["']\S+["']))"""
    r"""|(?<!ogger\()\bf["'][^\s"']*\{(?P<key>__name__)\}[^\s"']*["']"""
)
_PER_FILE = re.compile(
    r"\w+(?:\s*:\s*[\w.]+)?\s*=\s*[\w.]*(?:get_?[lL]ogger\((?:__name__)?\)|(?:TypeVar|ParamSpec)\(\S+\))\s*\Z"
)
_FALLBACK = re.compile(r"(?m)^\s+(\w+) = ")
_OF_A_CHOICE = re.compile(
    r"(?:try|else|except\b.*|(?:el)?if\b.*):|(?:from \w[\w.]* )?import [\w., ]+"
    r"|\w+ = (?:None|True|False)|pass|"
)
_EXAMPLE = re.compile(r"(?m)^\s*(?:>>>|\.\.\.) +(.*)")
# The part of an example's line that binds names.
_BINDING = re.compile(r"(?m)\bimport .*|^[\w, ]+(?= = )|^(?:def|class|for) \w+")
_MOCK = re.compile(r"\b(?:patch(?:\.object)?|setattr|delattr|spy)\(\s*(?:target\s*=\s*)?[\"']?\Z")
# Decorators that only change what they decorate.
_WRAPPERS = words("""
    dataclass overload final cache lru_cache wraps contextmanager asynccontextmanager total_ordering
    unique runtime_checkable singledispatch deprecated define frozen s""")


class PythonSymbolMoves(SymbolMoves):
    supported = True
    exports_everything = True
    built_ins = frozenset(dir(builtins)) | {"__file__"}
    own_logger = re.compile(r"[lL]ogger\(__name__\)|\bget_logger\(\)")
    logger_argument = re.compile(
        r"""(?i)(?:log(?:ger|s)?\s*[(=]|record_tuples\b[^"']*\(|\.name ==)\s*["']\Z|\bqualname *= *\Z"""
    )
    logger_settings = re.compile(r"\bloggers\b")
    annotation_readers = MappingProxyType(
        {
            "__annotations__": re.compile(
                r"__annotations__[\"')]*(?:\[|\.(?:get|items|values)\(|, \{\}\)\.items)"
            ),
            "annotation": re.compile(r"\.annotation(?: is (?!not |\S*empty)|\(| in | == (?!\S*empty))"),
            "fields": re.compile(
                r"\b(\w+)\.type\b.* for \1 in (?:\w+\.)?fields\("
                r"|for (\w+) in (?:\w+\.)?fields\((?:.*\n){1,12}?.*\b\2\.type\b"
            ),
        }
    )
    set_up = re.compile(r"(?i)env(?:iron)?\b|chdir|\.setup\(|\.configure\(|patch_?all|setlocale|seed\(|tzset")
    pure_call = re.compile(
        r"(?:\w+\.)?(?:TypeVar|ParamSpec|NewType|namedtuple|timedelta|Decimal|Fraction|OrderedDict|defaultdict"
        r"|MappingProxyType|R?Lock|get_?[lL]ogger|frozenset|set|dict|list|tuple|object|range)\(|re\.\w+\("
    )
    reflection = re.compile(
        r"(?<![\w.])(?:globals|vars)\(\)|sys\.modules\[__name__\]|(?<![\w.])(?:eval|exec)\((?!.*,)"
    )

    def read(self, document: Document) -> Iterator[Unit]:
        source, statements = parsed(document), children(parsed(document).root)
        every = ImportEdits.of(document.kind).statements(document)
        imports = [each for each in every if not each.bindings[0].nested]
        pending: Unit | None = None
        for node in statements:
            if [each.type for each in node.children] == ["string"]:
                # A string documents the assignment before it, or else the module.
                pending = pending and replace(pending, end=unit_for(document, node, ()).end)
                continue
            own = [each for each in imports if node.start_byte <= each.start < node.end_byte]
            guard = node.type == "if_statement" and len(own) == len(children(field(node, "consequence")))
            if (own and (guard or node.type != "if_statement")) or source[node].startswith("__all__"):
                continue
            yield from [pending] if pending else ()
            pending = _unit(document, source, node)
            if node.type in ("if_statement", "try_statement") and _only_imports(source[node]):
                bound = (one.root for each in every if pending.holds(each.start) for one in each.bindings)
                pending = replace(
                    pending, chosen=(*dict.fromkeys((*bound, *_FALLBACK.findall(source[node]))),)
                )
        yield from [pending] if pending else ()

    def bound_names(self, document: Document) -> set[str]:
        declared = {each.name for each in syntax.outline(document)} - {"__all__"}
        blocks = [unit for unit in self.units(document) if not unit.names]
        nested = (each for each in ImportEdits.of(document.kind).bindings(document) if each.nested)
        conditional = {each.root for each in nested if any(unit.holds(each.offset) for unit in blocks)}
        return super().bound_names(document) | declared | conditional

    def gap(self, document: Document, unit: Unit) -> int:
        return 2 if document.text.startswith(("def ", "async ", "class ", "@", "if "), unit.head) else 1

    def tidied(self, before: Document, text: str) -> str:
        """Keep the blank lines after the imports as isort has them, if the file had them so."""
        after = before.with_text(text)
        edit = self._gap_after_imports(after)
        return splice(text, [edit]) if edit and not self._gap_after_imports(before) else text

    def _gap_after_imports(self, document: Document) -> Edit | None:
        """Return the edit that leaves two blank lines before a definition, and else one."""
        nodes = children(parsed(document).root)
        last = next(
            (one for one, other in pairwise(nodes) if "import" in one.type and "import" not in other.type),
            None,
        )
        if last is None:
            return None
        start = document.line_span(document.line_of(last.end_byte) + 1)[0]
        end = len(document.text) - len(document.text[start:].lstrip("\r\n"))
        gap = document.newline * (2 if nodes[nodes.index(last) + 1].type.endswith("_definition") else 1)
        return None if document.text[start:end] == gap else Edit(start, end, gap)

    def header(self, resolver: Resolver, path: str, like: Document) -> str:
        if not self.dotted_name(resolver, path):
            raise InputError("bad_argument", f"{path} cannot be imported under that name; give another path.")
        return ""

    def created_with(self, resolver: Resolver, path: str) -> Iterable[str]:
        return _python(resolver).missing_packages(path)

    def hazards(
        self, source: Document, units: Sequence[Unit], target: Document, paths: Collection[str]
    ) -> Iterator[str]:
        if f"{source.path}i" in paths:
            yield f"{source.path}i declares the module's types, and is not changed."
        if "\n# /// script" in f"\n{source.text}":
            yield f"{source.path} declares its own dependencies, as a script that is run alone."
        staying = [unit for unit in self.units(source) if unit not in units]
        left = {word for unit in staying for word in re.findall(r"\w+", source.text[unit.head : unit.end])}
        for unit in units:
            for own in _OF_THE_MODULE.finditer(source.text, unit.head, unit.end):
                word = own.lastgroup or 0
                if any(site.role == "use" for site in syntax.identifiers(source, *own.span(word))):
                    where = f"{source.path}:{source.line_of(own.start())}"
                    yield f"{where} reads {own[word]}, which would be that of {target.path}."
            if lacking := self._needed_by_examples(source, unit, units, target):
                yield f"An example in {unit.names[0]} uses {lacking}, which {target.path} would lack."
            named_after_module = _OWN_NAME.match(source.text, unit.head, unit.end)
            if named_after_module and left.intersection(unit.names):
                yield (
                    f"{unit.names[0]} is made from __name__, so the code that stays in {source.path} "
                    f"would use one named after {target.path}."
                )

    def _needed_by_examples(
        self, source: Document, unit: Unit, units: Sequence[Unit], target: Document
    ) -> str:
        """Return a name that a unit's doctests take from its module, and that no moving code brings along."""
        examples = "\n".join(_EXAMPLE.findall(source.text, unit.head, unit.end))
        if not (examples and unit.names):
            return ""

        def names(document: Document) -> set[str]:
            imported = ImportEdits.of(document.kind).bindings(document)
            return self.bound_names(document) | {each.root for each in imported if not each.nested}

        own = {word for line in _BINDING.findall(examples) for word in re.findall(r"\w+", line)}
        used = (set(re.findall(r"(?<![\w.])\w+\b(?!=)", examples)) - own) & (names(source) - names(target))
        uses = Scopes.of(source.kind).references(source, used)
        brought = {use.name for use in uses if any(one.holds(use.offset) for one in units)}
        return min(used - brought - {name for one in units for name in one.names}, default="")

    def origin(self, resolver: Resolver, path: str, binding: Binding) -> Origin | None:
        python = _python(resolver)
        found = python.locate(path, binding.module)
        if found is None:
            return None
        inner = python.files_of(join(found[0], binding.name)) if binding.name else None
        own = python.files_of(found[0]) or [found[0]]
        # A package may bind the name of its submodule to something in that submodule.
        hides = (
            inner
            and own[0] != path
            and re.search(rf"\.{binding.name} import\b[^\n]*\b{binding.name}\b", python.project.text(own[0]))
        )
        return Origin(inner[0], "") if inner and not hides else Origin(own[0], binding.name)

    def specifier(self, resolver: Resolver, importer: str, target: str, like: tuple[Document, str]) -> str:
        python, (model, module) = _python(resolver), like
        if "." not in name_of(target):  # No import can name a script with no extension.
            return ""
        if not module:
            bindings = ImportEdits.of(model.kind).bindings(model)
            own = [each.module for each in bindings if python.locate(model.path, each.module)]
            module = next((each for each in own if each.startswith(".")), next(iter(own), "")) or _usual(
                python, importer
            )
        found = python.locate(model.path, module)
        return python.specifier(
            importer, module_of(target), relative=module.startswith("."), known=found and found[1]
        )

    def respecified(self, resolver: Resolver, document: Document, module: str, path: str) -> str:
        python = _python(resolver)
        found = python.locate(document.path, module)
        if found is None or (python.locate(path, module) or ("",))[0] == found[0]:
            return module
        return python.specifier(path, found[0], relative=found[1] is None) or module

    def module_binding(self, resolver: Resolver, document: Document, like: Binding, target: str) -> Binding:
        written = self.specifier(resolver, document.path, target, (document, like.module))
        if not written.strip("."):
            written = self.dotted_name(resolver, target)
        name = self.module_word(target)
        package = written.removesuffix(name)
        if like.name and package:
            return replace(
                like, module=package[:-1] if package.strip(".") else package, name=name, local=name
            )
        return replace(like, module=written, name="", local=written if like.local == like.module else name)

    def module_word(self, path: str) -> str:
        return name_of(module_of(path))

    def module_alias(self, name: str) -> str:
        return f"{name}_module"

    def member_uses(
        self, resolver: Resolver, document: Document, binding: Binding, path: str
    ) -> Iterator[MemberUse]:
        origin, module = self.origin(resolver, document.path, binding), module_of(path)
        if origin is None or origin.name:
            return
        # A namespace package has no file, so its origin is its folder.
        bound = module_of(origin.path) if "." in name_of(origin.path) else origin.path
        if not is_under(module, bound):
            return
        below = re.compile(module.removeprefix(bound).replace("/", r"\s*\.\s*") + r"\b")
        for use in ImportEdits.of(document.kind).uses(document, binding):
            if not use.export and (found := below.match(document.text, use.offset + len(binding.local))):
                yield member_use(document, use.offset, found.end())

    def is_own(self, resolver: Resolver, path: str, module: str) -> bool:
        return _python(resolver).locate(path, module) is not None

    def defers_annotations(self, source: Document, units: Sequence[Unit], target: Document) -> bool:
        was_lazy, is_lazy = (any(one.name == "annotations" for one in _futures(d)) for d in (source, target))
        is_met = was_lazy != is_lazy and _are_annotated(source, units)
        return is_met and (is_lazy or _are_annotated(target, self.units(target)))

    def implied_imports(self, document: Document, units: Sequence[Unit]) -> Iterable[Binding]:
        annotated = _are_annotated(document, units)
        return [each for each in _futures(document) if annotated or each.name != "annotations"]

    def exports(self, document: Document) -> list[Export]:
        return [Export(name, name) for name in export_list.names(document)]

    def without_exports(self, document: Document, names: Collection[str]) -> str:
        return export_list.without(document, names)

    def with_exports(self, document: Document, exports: Sequence[Export], like: Document) -> str:
        """Add those names that `like` lists. The others can be imported without being listed."""
        wanted = set(self.exports(like)) - set(self.exports(document))
        return export_list.extended(document, [each.local for each in exports if each in wanted])

    def forwarded(self, document: Document, binding: Binding, public: str) -> Binding | None:
        return None if Export(public, public) in self.exports(document) else replace(binding, form=REPEATED)

    def passes_on_star(self, document: Document, binding: Binding) -> bool:
        return name_of(document.path).startswith("__init__.")

    def dotted_name(self, resolver: Resolver, path: str) -> str:
        return _python(resolver).name_of(module_of(path))

    def is_mock(self, document: Document, offset: int) -> bool:
        return bool(_MOCK.search(document.text, max(offset - 200, 0), offset))

    def loaded_first(self, resolver: Resolver, path: str) -> Iterable[str]:
        packages = [
            folder for folder in folders_above(module_of(path)) if _python(resolver).is_package(folder)
        ]
        return [
            file for folder in reversed(packages) for file in (_python(resolver).files_of(folder) or [])[:1]
        ]

    def with_local_imports(self, document: Document, bindings: Sequence[Binding], style: Style) -> str | None:
        return local_imports.moved_into_functions(document, bindings, style)

    def fails_in_cycle(self, importer: Document, found: Import, loading: Document, reached: int) -> bool:
        names = _needed_at_once(importer, found, self.module_word(loading.path))
        imports = ImportEdits.of(loading.kind).bindings(loading)
        # A package's submodule is imported on demand, whether or not the package has got to it.
        every = self.bound_names(loading) | {each.root for each in imports if each.module.strip(".")}
        bound = {each.root for each in imports if each.offset < reached and not each.types_only}
        bound |= {each.name for each in syntax.outline(loading) if each.offset < reached}
        return bool((every if "*" in names else names & every) - bound - {""})

    def surely_stops_loading(self, importer: Document, found: Import) -> bool:
        # An indented one is under a condition, or has its failure caught.
        start = importer.line_span(importer.line_of(found.offset))[0]
        return importer.text.startswith(("import", "from"), start)


def _needed_at_once(importer: Document, found: Import, module: str) -> set[str]:
    """Return the names that must be in a module for an import of it, and the code after that, to run."""
    names = {name for name, _ in found.names}
    from_it = found.module.endswith(module) or not (found.module.strip(".") or module in names)
    if names and from_it:
        return names
    editor = ImportEdits.of(importer.kind)
    whole = [
        each
        for each in editor.bindings(importer)
        if each.module == found.module and each.name in ("", module)
    ]
    uses = ((use, each) for each in whole for use in editor.uses(importer, each) if use.at_load)
    return {member_use(importer, use.offset, use.offset + len(each.local)).member for use, each in uses}


def _only_imports(block: str) -> bool:
    """Return whether a block does nothing but import by absolute names, or set a constant in their place."""
    lines = [line.partition("#")[0].strip() for line in block.splitlines()]
    return any("import " in line for line in lines) and all(map(_OF_A_CHOICE.fullmatch, lines))


def _futures(document: Document) -> list[Binding]:
    return [one for one in ImportEdits.of(document.kind).bindings(document) if one.module == "__future__"]


def _are_annotated(document: Document, units: Sequence[Unit]) -> bool:
    return any(unit.holds(one.start_byte) for one in parsed(document).find(["type"]) for unit in units)


def _python(resolver: Resolver) -> Python:
    assert isinstance(resolver, Python)
    return resolver


def _usual(python: Python, path: str) -> str:
    """Return "." if the files beside one mostly import their package relatively, and else ""."""
    top = python.name_of(module_of(path)).partition(".")[0]
    beside = sorted(
        each for each in python.paths if folder_of(each) == folder_of(path) and each.endswith(".py")
    )
    text = "\n".join(python.project.text(each) for each in beside[:20] if not name_of(each).startswith("__"))
    return (
        "." if len(re.findall(r"(?m)^from \.", text)) > len(re.findall(rf"(?m)^from {top}\b", text)) else ""
    )


def _unit(document: Document, source: Source, node: Node) -> Unit:
    inner = field(node, "definition") or (children(node)[0] if node.type == "expression_statement" else node)
    if name := field(inner, "name") if inner.type.endswith("_definition") else None:
        marks = (re.split(r"[(\s]", source[each][1:])[0] for each in children(node, "decorator"))
        registrars = tuple(mark for mark in marks if mark.rpartition(".")[2] not in _WRAPPERS)
        return replace(unit_for(document, node, [source[name]]), registrars=registrars)
    names: list[str] = []
    while inner.type in ("assignment", "augmented_assignment", "type_alias_statement"):
        left = source.field(inner, "left").partition("[" if inner.type == "type_alias_statement" else "=")[0]
        names += re.findall(r"\w+", left) if re.fullmatch(r"[\w\s,()*]+", left) else ()
        inner = field(inner, "right") or node
        if inner == node:
            break
    owner = (
        None if names or node.type != "expression_statement" else re.match(r"(\w+)[.\[][^(]*=", source[node])
    )
    return replace(
        unit_for(document, node, names),
        owner=owner[1] if owner else "",
        is_variable=True,
        per_file=bool(_PER_FILE.match(source[node])),
        closes_file=source[node].startswith("if __name__"),
    )
