"""Following JavaScript and TypeScript modules to their new places, and the styles and images they import."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from truename import syntax
from truename.languages.javascript.imports import JavaScript, names_output
from truename.languages.javascript.readers.markup import camel_case
from truename.languages.semantics.import_edits import ImportChanges, ImportEdits
from truename.languages.semantics.moves import Doubt, Moves, OwnPlace, Relocation
from truename.syntax import Import
from truename.syntax.dialect import words
from truename.text.comma_list import line_start
from truename.text.document import Document
from truename.text.paths import folder_of, join, name_of
from truename.text.relative import relative_path
from truename.text.splice import Edit

# Paths of modules that no statement imports, beyond those that the dialect reads.
_OTHER_SPECIFIER = re.compile(
    r"(?:\bdeclare\s+module\s*|\b(?:jest|vi|vitest)\s*\.\s*\w*(?:[mM]ock|Actual)\w*\s*(?:<[^()]*>)?\(\s*"
    r"|\b(?:mock\.module|import\.meta\.resolve|proxyquire|rewire)\(\s*)[\"'`]([^\"'`$\n]+)"
)
_COMPUTED = re.compile(r"\b(?:import|require)\(\s*(?:`(\.[^`$]*)\$\{|[\"'](\.[^\"']*)[\"']\s*\+)")
# The rest of such a path, if that ends in the extension of something other than a script.
_DATA_EXTENSION = re.compile(r"""[^()\n]*?(\.(?![cm]?[jt]sx?["'`])\w+)["'`]\s*[,)]""")
_OWN_PLACE = re.compile(
    r"\b__(?:dirname|filename)\b|\bimport\.meta\.(?:url|dirname|filename)\b"
    # An import of whatever fits a relative path.
    r"""|\b(?:import\.meta\.glob\w*|require\.context)(?=(?:<.*>)?\(\s*\[?["'`]\.)"""
    rf"|(?={_COMPUTED.pattern})\w+"
)
_HARMLESS = re.compile(r"createRequire|===|(?:const|let|var) __(?:dir|file)name\b")
_BEFORE_OWN_PATH = re.compile(
    r"(?:(?:\b__dirname|import\.meta\.dirname)\s*,|\b(?:templateUrl|styleUrls?)\s*:[^:;]*|\bimport\.meta\.glob\w*[^;]*"
    r"|\brequire\.context\()\s*[\"'`]\Z"
)
_AFTER_OWN_PATH = re.compile(r"[^\"'`]*[\"'`]\s*,\s*import\.meta\.url")
_STYLE_MODULE = re.compile(r"\.module\.(?:s?css|less|sass)$")
_TARGET = re.compile(r"\.(server|client|ios|android|native)\.[jt]sx?$")
_COMPONENT_TAG = re.compile(r"(?<!\w)<([A-Z][\w-]*|[a-z]\w*-[\w-]+)(?=[\s/>])")
_GIVEN_NAME = re.compile(r"""\b(\w+)(?=(?:,[\w\s,{]*)?\s*\}? from ["'])|\bname: ["']([\w-]+)["']""")
_EXTENSION = re.compile(r"\.\w+(?:\?.*)?\Z")
_SCRIPT = re.compile(r"(?<!\.d)\.([cm]?)js$")


class JavaScriptMoves(Moves):
    rewrites = True
    has_aliases = True
    built_in_packages = words("""
        assert async_hooks buffer child_process cluster console constants crypto dgram dns domain events fs
        http http2 https inspector module net os path perf_hooks process punycode querystring readline repl
        stream string_decoder timers tls tty url util v8 vm worker_threads zlib""")
    is_built = True
    loaded_by_name = True

    def rewrite(self, relocation: Relocation) -> None:
        move = relocation.move
        if len({bool(_STYLE_MODULE.search(path)) for path in (move.source, move.target)}) > 1:
            relocation.blockers.append(
                "A bundler scopes the classes of a style sheet only if it is named *.module.*."
            )
        old, new = (_TARGET.findall(name_of(path)) for path in (move.source, move.target))
        if old != new and move.source in move.files:
            relocation.blockers.append(f"A bundler may choose where a module runs by its .{(old or new)[0]}.")
        names = {name_of(move.source).partition(".")[0], name_of(folder_of(move.source))}
        for path in sorted(
            {*relocation.involved, *(each for name in names if name for each in relocation.holding(name))}
        ):
            self._rewrite_file(relocation, relocation.code(path))

    def rewritten_imports(self, document: Document) -> list[Import]:
        others = (Import(found[1], found.start(1)) for found in _OTHER_SPECIFIER.finditer(document.text))
        return list({each.offset: each for each in (*others, *syntax.imports(document))}.values())

    def _rewrite_file(self, relocation: Relocation, document: Document) -> None:
        before, move = relocation.before, relocation.move
        path, new_path = document.path, move.new(document.path)
        editor = ImportEdits.of(document.kind)
        edits, changes = [], ImportChanges()
        for found in self.rewritten_imports(document):
            written = _new_specifier(relocation, path, found)
            if written == found.module:
                continue
            statement = next(
                (s for s in editor.statements(document) if s.module_span[0] == found.offset), None
            )
            end = found.offset + len(found.module)
            doubled = any(each.module == written for each in editor.bindings(document))
            named = statement and all(each.local for each in statement.bindings)
            if statement and (doubled or (named and _is_sorted(editor, document))):
                for binding in statement.bindings:
                    changes.retarget(binding, module=written)
            elif document.text.startswith(found.module, found.offset):
                edits.append(Edit(found.offset, end, written))
            else:
                edits.append(Edit(found.offset, end - len("./"), written.removeprefix("./")))
        for computed in _COMPUTED.finditer(document.text):
            start = join(folder_of(path), computed[1] or computed[2])
            data = _DATA_EXTENSION.match(document.text, computed.end())
            is_other_kind = data and move.source in move.files and not move.source.endswith(data[1])
            is_same = move.new(start) == join(folder_of(new_path), computed[1] or computed[2])
            if (move.source.startswith(start) and not is_other_kind) or (
                folder_of(new_path) != folder_of(path) and not is_same
            ):
                relocation.doubts.append(Doubt(document, computed.start(), computed[0]))
        if edits or changes:
            style = replace(
                editor.style(document, before.project),
                is_own=lambda module: _is_own(relocation, path, module),
                in_place=relocation.in_place,
            )
            relocation.texts[path] = editor.rewrite_with(document, edits, changes, style)

    def tie_to_its_name(self, path: str) -> str:
        is_mock = "__mocks__" in path.split("/") and not path.endswith(".d.ts")
        return f"{path} stands in for the module of its name." if is_mock else ""

    def use_of_own_name(self, document: Document, target: str) -> str:
        old, new = (_pascal_case(name_of(path).rpartition(".")[0]) for path in (document.path, target))
        if not document.path.endswith(".vue") or old == new:
            return ""
        # An import, or the option `name`, gives the tag its meaning whatever the file is called.
        if any(_pascal_case(one[1] or one[2]) == old for one in _GIVEN_NAME.finditer(document.text)):
            return ""
        for tag in _COMPONENT_TAG.finditer(document.text):
            if _pascal_case(tag[1]) == old and self.context(document, tag.start(1)) != "comment":
                where = f"{document.path}:{document.line_of(tag.start())}"
                return f"<{tag[1]}> at {where} means its own component only while the file has that name."
        return ""

    def companions(self, source: str, target: str, paths: Collection[str]) -> Iterator[tuple[str, str]]:
        """Yield a script's declaration file, a test's snapshots, and a module's manual mock and variants."""
        beside = [(_SCRIPT.sub(r".d.\1ts", source), _SCRIPT.sub(r".d.\1ts", target))]
        for pattern in ("__snapshots__/{}.snap", "__mocks__/{}"):
            beside.append((_beside(source, pattern), _beside(target, pattern)))
        stem, new_stem = source.rpartition(".")[0], target.rpartition(".")[0]
        variant = re.compile(rf"{re.escape(stem)}(\.(?:ios|android|native|web)\.[jt]sx?)")
        beside += ((found[0], new_stem + found[1]) for found in map(variant.fullmatch, paths) if found)
        return ((old, new) for old, new in beside if old in paths and old != source and new != target)

    def is_relative_to_file(self, document: Document, offset: int) -> bool:
        before = _BEFORE_OWN_PATH.search(document.text, max(offset - 200, 0), offset)
        return bool(before or _AFTER_OWN_PATH.match(document.text, offset)) or super().is_relative_to_file(
            document, offset
        )

    def own_places(self, document: Document) -> Iterator[OwnPlace]:
        for found in _OWN_PLACE.finditer(document.text):
            line = document.text[
                line_start(document.text, found.start()) : document.line_span(
                    document.line_of(found.start())
                )[1]
            ]
            if not _HARMLESS.search(line) and self.context(document, found.start()) == "code":
                yield OwnPlace(found.start(), found[0], 1 + len(re.findall(r"\.\.[/\"'`]", line)))


def _new_specifier(relocation: Relocation, path: str, found: Import) -> str:
    """Return what a file's import must name afterwards. One that cannot be rewritten stays as it is."""
    after, move, module = relocation.after, relocation.move, found.module
    assert isinstance(after, JavaScript)
    targets, new_path = relocation.before.resolve(path, found), move.new(path)
    if targets and not names_output(module, targets[-1]):
        target = move.new(targets[-1])
        # The resolver also leads from a build's output to its source, so a wrong path may seem to resolve.
        is_astray = module.startswith(".") and not target.startswith(
            _EXTENSION.sub("", join(folder_of(new_path), module))
        )
        still_fits = target in (after.resolve(new_path, found) or ()) and not (is_astray and new_path != path)
        return module if still_fits else after.specifier(new_path, target, module)
    if not module.startswith(".") or new_path == path:
        return module
    # What it names is generated, so only the way there is known.
    named = join(folder_of(path), module)
    same = join(folder_of(new_path), module) == move.new(named)
    return module if same else relative_path(folder_of(new_path), move.new(named), dotted=True)


def _pascal_case(name: str) -> str:
    return name[:1].upper() + camel_case(name[1:])


def _beside(path: str, pattern: str) -> str:
    return join(folder_of(path), pattern.format(name_of(path)))


def _is_own(relocation: Relocation, path: str, module: str) -> bool:
    found = Import(module, 0)
    return bool(
        relocation.before.resolve(path, found) or relocation.after.resolve(relocation.move.new(path), found)
    )


def _is_sorted(editor: ImportEdits, document: Document) -> bool:
    """Return whether a file plainly sorts its imports. Otherwise their side effects keep their order."""
    leads = [
        each.bindings[0]
        for each in editor.statements(document)
        if each.bindings[0].module.startswith((".", "@/", "~/"))
    ]
    kinds = [
        [each for each in leads if each.module.startswith(".") == relative] for relative in (True, False)
    ]
    return len(leads) > 2 and any(
        all(kind == sorted(kind, key=order) for kind in kinds) for order in editor.statement_orders
    )
