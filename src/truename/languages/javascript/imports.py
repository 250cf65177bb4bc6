"""JavaScript's and TypeScript's imports: relative paths, `paths` and `baseUrl`, and workspace packages."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from truename.languages.resolver import ProjectView, Resolver, mapping, strings
from truename.syntax import Import
from truename.text.paths import folder_of, folders_above, is_under, join, nearest
from truename.text.relative import relative_path

_EXTENSIONS = tuple(
    f".{each}"
    for each in ("ts", "tsx", "d.ts", "js", "jsx", "mts", "cts", "mjs", "cjs", "json", "vue", "svelte")
)
_SOURCES_OF = {
    "js": (".ts", ".tsx", ".d.ts"),
    "jsx": (".tsx",),
    "mjs": (".mts", ".d.mts"),
    "cjs": (".cts", ".d.cts"),
}
_CODE = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
_CONFIG = re.compile(r"[tj]sconfig(\..+)?\.json")
_OUTPUT = frozenset({"dist", "build", "lib", "out", "esm", "cjs", "es", "types"})
_GENERATED_ALIASES = {
    "svelte.config": {"$lib": ["src/lib"], "$lib/*": ["src/lib/*"]},
    "nuxt.config": {"~/*": ["app/*", "*"], "@/*": ["app/*", "*"], "~~/*": ["*"]},
}
_WORKSPACE_FILES = ("pnpm-workspace.yaml", "lerna.json", "rush.json", "nx.json", "deno.json")
# A version that a registry resolves.
_RELEASE = re.compile(r"latest|next|[\d^~<>=*][\w\s.|^~<>=*-]*")
_ENTRY_KEYS = ("source", "types", "typings", "module", "main")


@dataclass
class _Options:
    base_url: str | None = None
    paths: dict[str, Any] = field(default_factory=dict)
    # The folder of the config that sets `paths`.
    home: str = ""


class JavaScript(Resolver):
    import_words = ("import", "export", "require", "reference")

    def __init__(self, project: ProjectView) -> None:
        super().__init__(project)
        self._manifests = {folder_of(path): project.manifest(path) for path in project.named("package.json")}
        self._packages: dict[str, str] = {}
        for folder in sorted(self._manifests, key=lambda folder: folder.count("/"), reverse=True):
            if isinstance(name := self._manifests[folder].get("name"), str):
                self._packages[name] = folder
        self._releases: dict[tuple[str, str], bool] = {}
        self._configs: dict[str, list[_Options]] = {}
        for name in sorted(filter(_CONFIG.fullmatch, project.by_name), key=len):
            for path in project.named(name):
                self._configs.setdefault(folder_of(path), []).append(self._options(path, set()))
        # These frameworks generate the config that has their aliases, and git ignores it.
        for name, paths in _GENERATED_ALIASES.items():
            for path in (*project.named(f"{name}.js"), *project.named(f"{name}.ts")):
                self._configs.setdefault(folder_of(path), []).append(_Options(None, paths, folder_of(path)))

    def _options(self, path: str, seen: set[str]) -> _Options:
        options = _Options()
        if path in seen:
            return options
        config, folder = self.project.manifest(path), folder_of(path)
        for parent in strings(config.get("extends")):
            name, rest = _split(parent)
            base = join(self._packages[name], rest) if name in self._packages else join(folder, parent)
            for each in (base, f"{base}.json", join(base, "tsconfig.json")):
                if each in self.paths:
                    inherited = self._options(each, seen | {path})
                    options.base_url = options.base_url if inherited.base_url is None else inherited.base_url
                    if inherited.paths:
                        options.paths, options.home = inherited.paths, inherited.home
                    break
        own = mapping(config.get("compilerOptions"))
        if isinstance(own.get("baseUrl"), str):
            options.base_url = join(folder, own["baseUrl"])
        if "paths" in own:
            options.paths, options.home = mapping(own["paths"]), folder
        return options

    def resolve(self, path: str, found: Import) -> Sequence[str] | None:
        module = found.module.partition("?")[0]
        if module in (".", "..") or module.startswith(("./", "../")):
            target = join(folder_of(path), module)
            as_folder = module.rpartition("/")[2] in ("", ".", "..")
            files = ([] if as_folder else self._file(target)) or self._folder(target) or self._unbuilt(target)
            return files or (() if "node_modules" in target.split("/") else None)
        ours = module.startswith(("@/", "~/", "#", "/"))
        for folder in folders_above(path):
            for options in self._configs.get(folder, ()):
                base = options.home if options.base_url is None else options.base_url
                for target in _mapped(options.paths, module):
                    if files := self._any(join(base, target.replace("${configDir}", "."))):
                        return files
                    ours = ours or ("*" not in options.paths and "node_modules" not in target)
                if options.base_url is not None and (files := self._any(join(base, module))):
                    return files
            for target in _mapped(mapping(self._manifests.get(folder, {}).get("imports")), module):
                if files := self._any(join(folder, target)):
                    return files
        name, rest = _split(module)
        if name in self._packages:
            return self._exported(self._packages[name], rest) or None
        return None if ours else ()

    def specifier(self, importer: str, target: str, like: str) -> str:
        """Return how a file names another, in the manner of the specifier `like`.

        That is by alias or relatively, and with or without an extension and a final `index`.
        """
        like, mark, query = like.partition("?")
        stem = _CODE.sub("", target)
        written = _CODE.search(like)
        if written and stem != target:
            # TypeScript is imported under the extension of its output, unless `like` has a source's.
            extension = target.removeprefix(stem).removeprefix(".d")
            compiled = extension.replace("ts", "js").replace("jsx", "js" if "t" in extension else "jsx")
            paths = [stem + (extension if "t" in written[0] else compiled)]
        elif stem.rpartition("/")[2] == "index" and not like.endswith("/index"):
            paths = [folder_of(stem), stem, target]
        else:
            bare = stem == target and "." not in like.rpartition("/")[2]
            paths = [target.rpartition(".")[0], target] if bare else [stem, target]
        relative = [relative_path(folder_of(importer), path, dotted=True) for path in paths]
        near = like.startswith(".") and self.package_of(importer) == self.package_of(target)
        aliased = [] if near else [each for path in paths for each in self._aliases(importer, path)]
        aliased.sort(key=lambda each: each.partition("/")[0] != like.partition("/")[0])
        fitting = (
            each
            for each in (*aliased, *relative)
            if target in (self.resolve(importer, Import(each, 0)) or ())
        )
        return next(fitting, relative[-1]) + mark + query

    def needs_extensions(self, path: str) -> bool:
        """Return whether a file's relative imports must have extensions, as Node's own modules must."""
        configs = (self.project.text(join(folder, "tsconfig.json")) for folder in folders_above(path))
        config = next(filter(None, configs), "")
        manifest = self._manifests.get(nearest(path, self._manifests), {})
        native = manifest.get("type") == "module" or path.endswith((".mjs", ".mts"))
        return native and (not config or bool(re.search(r'(?i)"node(?:next|\d+)"', config)))

    def package_of(self, path: str) -> str:
        """Return the folder of the nearest `package.json` that has a name, or the root."""
        return nearest(path, self._packages.values())

    def takes_a_release(self, user: str, target: str) -> bool:
        folders = nearest(user, self._manifests), self.package_of(target)
        if folders not in self._releases:
            self._releases[folders] = folders[0] != folders[1] and self._takes_a_release(*folders)
        return self._releases[folders]

    def _takes_a_release(self, user: str, package: str) -> bool:
        name, manifest = self._manifests.get(package, {}).get("name"), self._manifests.get(user, {})
        versions = (mapping(manifest.get(key)).get(str(name)) for key in ("dependencies", "devDependencies"))
        is_linked = any(map(self.project.named, _WORKSPACE_FILES)) or any(
            "workspaces" in one for one in self._manifests.values()
        )
        if is_linked or not any(_RELEASE.fullmatch(one) for one in strings(list(versions))):
            return False
        # An alias or a relative path leads to the source all the same.
        if any(one.paths for one in self._configs.get(nearest(f"{user}/", self._configs), ())):
            return False
        sources = (path for path in self.paths if is_under(path, user) and _CODE.search(path))
        paths = (join(folder_of(path), one.module) for path in sources for one in self.project.imports(path))
        return all(is_under(path, user) for path in paths)

    def _aliases(self, importer: str, path: str) -> Iterator[str]:
        """Yield the specifiers, other than relative ones, by which a file may reach a path."""
        for folder in folders_above(importer):
            tables = [(folder, mapping(self._manifests.get(folder, {}).get("imports")))]
            for options in self._configs.get(folder, ()):
                tables.append((options.home if options.base_url is None else options.base_url, options.paths))
                if options.base_url is not None:
                    tables.append((options.base_url, {"*": "*"}))
            for base, patterns in tables:
                yield from _unmapped(patterns, base, path)
        for name, folder in self._packages.items():
            if folder and is_under(path, folder):
                exports = mapping(self._manifests[folder].get("exports"))
                yield from (name + each[1:] for each in _unmapped(exports, folder, path))
                yield from (name, name + path.removeprefix(folder)) if not exports else (name,)

    def _exported(self, folder: str, rest: str) -> list[str]:
        exports = self._manifests[folder].get("exports")
        if not any(key.startswith(".") for key in mapping(exports)):
            exports = {".": exports}
        listed = _mapped(mapping(exports), f"./{rest}" if rest else ".")
        for target in (*listed, rest, join("src", rest)):
            if files := self._any(join(folder, target)) if target else self._folder(folder):
                return files
        return []

    def _any(self, target: str) -> list[str]:
        return self._file(target) or self._folder(target) or self._unbuilt(target)

    def _file(self, target: str) -> list[str]:
        stem, _, extension = target.rpartition(".")
        candidates = [stem + source for source in _SOURCES_OF.get(extension, ())]
        candidates += [target, *(target + each for each in _EXTENSIONS)]
        found = [each for each in candidates if each in self.paths]
        # The import of a declaration file also loads the script that it describes.
        return found[:2] if found and ".d." in found[0].rpartition("/")[2] else found[:1]

    def _folder(self, folder: str) -> list[str]:
        for entry in strings([self._manifests.get(folder, {}).get(key) for key in _ENTRY_KEYS]):
            if files := self._file(join(folder, entry)) or self._unbuilt(join(folder, entry)):
                return files
        return self._file(join(folder, "index"))

    def _unbuilt(self, target: str) -> list[str]:
        """Return the source of a build's output: `src/a.ts` for `dist/esm/a.js`."""
        parts = _CODE.sub("", target).split("/")
        # A folder such as `dist/esm` may stand for the index. A file does only if it is the package's entry.
        is_file = _CODE.search(target)
        for index in range(len(parts)):
            home = "/".join(parts[:index])
            if parts[index] in _OUTPUT and home in self._manifests:
                may_be_index = not is_file or _is_main(self._manifests[home], "/".join(parts[index:]))
                for skip in range(index + 1, min(index + 3, len(parts) - (not may_be_index)) + 1):
                    for source in (join(home, "src", *parts[skip:]), join(home, *parts[skip:])):
                        if files := self._file(source) or self._file(join(source, "index")):
                            return files
        return []

    def clues(self, target: str) -> tuple[Iterable[str], str | None]:
        folder, _, name = target.rpartition("/")
        stem = name.partition(".")[0] or name
        clues = [folder.rpartition("/")[2] if stem == "index" and folder else stem, stem]
        # An alias or a package's entry need not hold the file's name.
        for config in (options for listed in self._configs.values() for options in listed):
            clues += (key for key in config.paths if "*" not in key)
        inside = folder if stem == "index" else None
        for home in folders_above(target):
            if manifest := self._manifests.get(home):
                clues += strings([manifest.get("name"), list(mapping(manifest.get("imports")))])
                if target in self._folder(home):
                    clues.append(home.rpartition("/")[2])
                    inside = home
        return clues, inside


def _is_main(manifest: Mapping[str, Any], stem: str) -> bool:
    """Return whether a manifest gives a file, named without its extension, as the package's own entry."""
    exports = manifest.get("exports")
    entries = (*map(manifest.get, ("main", "module", "browser", "types")), mapping(exports).get(".", exports))
    return f"{stem}." in repr(entries)


def names_output(module: str, source: str) -> bool:
    """Return whether a specifier names the output of a build, and not the source that it is resolved to."""
    return not _OUTPUT.isdisjoint(set(module.split("/")[1:]) - set(re.split(r"[/.]", source)))


def _split(module: str) -> tuple[str, str]:
    """Return a package's name, and the path within it."""
    parts = module.split("/")
    length = 2 if module.startswith("@") else 1
    return "/".join(parts[:length]), "/".join(parts[length:])


def _mapped(patterns: dict[str, Any], module: str) -> Iterator[str]:
    """Yield what a module stands for under patterns with at most one `*`, the most specific first."""
    yield from strings(patterns.get(module))
    for key in sorted((key for key in patterns if "*" in key), key=lambda key: -key.index("*")):
        before, _, after = key.partition("*")
        if module.startswith(before) and module[len(before) :].endswith(after):
            middle = module[len(before) : len(module) - len(after)]
            yield from (target.replace("*", middle) for target in strings(patterns[key]))


def _unmapped(patterns: dict[str, Any], base: str, path: str) -> Iterator[str]:
    """Yield the modules that stand for a path under patterns whose targets are relative to `base`."""
    for key, targets in patterns.items():
        for target in strings(targets):
            before, star, after = join(base, target.replace("${configDir}", ".")).partition("*")
            if star and path.startswith(before):
                yield key.replace("*", path.removeprefix(before).removesuffix(after))
            elif not star and _CODE.sub("", before) in (path, f"{path}/index", _CODE.sub("", path)):
                yield key
