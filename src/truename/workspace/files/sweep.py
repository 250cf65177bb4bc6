"""One walk over the project: which files there are, and the stamp of each."""

from __future__ import annotations

import os
import stat
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from truename import git
from truename.languages import Catalog
from truename.languages.catalog import folder_names, vendor_markers
from truename.text import globs
from truename.text.file_kind import FileKind
from truename.text.paths import folder_of, folders_above, is_under, name_of
from truename.workspace.files import confine
from truename.workspace.files.absent import absent_folders
from truename.workspace.files.contents import YOUNG_NS, File, Standing, stamp_of
from truename.workspace.files.ignore import Ignores

NEVER_WALKED = folder_names("version_control", "cache")
_ENVIRONMENT_MARKERS = frozenset({"pyvenv.cfg", "conda-meta"})
_VENDOR_MARKERS = vendor_markers()
# Entries that turn the folder which holds them into something other than the project's source.
MARKERS = _ENVIRONMENT_MARKERS | _VENDOR_MARKERS | {"CACHEDIR.TAG", "CMakeCache.txt", ".git"}
# A folder that holds one of these is an environment or a cache, whatever its name.
FOREIGN_MARKERS = _ENVIRONMENT_MARKERS | {"CACHEDIR.TAG"}
# How many folders and source files are visited below one folder that is not the project's own.
_MOST_VISITED = 20_000
# The same for each subfolder of a tool's dot folder, where generated sources lie beside large caches.
_MOST_IN_TOOL_FOLDER = 1000
# How many other entries, such as the images of a data set, cost as much as one visit.
_ENTRIES_PER_VISIT = 20
# An ignored file of no language is searched up to this size, since it may be a config such as `.env`.
_START_OF_A_SCRIPT = 512
_SMALL_BYTES = 64 * 1024
_GONE = (FileNotFoundError, NotADirectoryError)


@dataclass(frozen=True, slots=True)
class Folder:
    standing: Standing
    # The submodule or nested clone that holds it, or "".
    repository: str
    # The outermost folder above it that is not the project's own, against whose limit it counts. Else "".
    charged: str = ""
    # It is in an ignored folder whose name starts with a dot.
    of_tool: bool = False
    # It is reached through a link, and is watched under its real path.
    is_alias: bool = False


@dataclass
class FileTree:
    files: dict[str, File] = field(default_factory=dict)
    folders: dict[str, Folder] = field(default_factory=dict)
    dependencies: set[str] = field(default_factory=set)
    # What was not read, each with a sentence on why.
    skipped: dict[str, str] = field(default_factory=dict)
    # Files whose content can change with no event in their own folder: links, soft and hard.
    linked: set[str] = field(default_factory=set)
    # Links to folders, each with where it leads: a path of the project, or an absolute one.
    folder_links: dict[str, str] = field(default_factory=dict)
    # Whether git ignores a path, for those seen so far.
    ignored: dict[str, bool] = field(default_factory=dict)

    def copy(self) -> FileTree:
        """Return a tree whose files can be changed. It shares all that only a whole walk changes."""
        return replace(self, files=dict(self.files), skipped=dict(self.skipped), linked=set(self.linked))


class Sweep:
    """Fills `tree`. A file that has not changed since `known` keeps its `File`."""

    def __init__(
        self,
        root: Path,
        catalog: Catalog,
        exclude: tuple[str, ...],
        max_bytes: int,
        known: FileTree,
        tree: FileTree,
    ) -> None:
        self._root = root
        self._prefix = os.path.join(root, "")
        self._catalog = catalog
        self._exclude = [pattern for given in exclude for pattern in _exclude_patterns(given)]
        self._max_bytes = max_bytes
        self._known = known
        self._ignores = Ignores(root)
        self._young = time.time_ns() - YOUNG_NS
        self.tree = tree

    def walk(self, watch: Callable[[str, str], None]) -> None:
        """Visit every folder. `watch` is called before one is read, so no change falls between the two."""
        spent: Counter[str] = Counter()
        pending = [("", Folder("project", ""))]
        for path, folder in pending:
            limit = _MOST_IN_TOOL_FOLDER if folder.of_tool else _MOST_VISITED
            if folder.charged and spent[folder.charged] > limit:
                self._too_large(folder)
                continue
            if not folder.is_alias:
                watch(self._prefix + path if path else str(self._root), path)
            entries = self._entries(path, folder)
            if entries is None:
                continue
            settled = self._settle(path, folder, MARKERS.intersection(entries)) if path else folder
            if settled is None:
                continue
            self.tree.folders[path] = settled
            before = len(pending) + len(self.tree.files)
            for name, entry in entries.items():
                child, inner = f"{path}/{name}" if path else name, None
                if entry.is_dir(follow_symlinks=False):
                    inner = self._enter(child, settled)
                elif entry.is_symlink() and os.path.isdir(entry):
                    inner = self._enter_link(child, settled)
                else:
                    self.visit(child, settled)
                if inner:
                    pending.append((child, inner))
            visited = len(pending) + len(self.tree.files) - before
            spent[settled.charged] += visited + len(entries) // _ENTRIES_PER_VISIT
        for path, why in absent_folders(
            self._root, lambda path: bool(self._catalog.language_of(path))
        ).items():
            if not any(map(self._excluded, (path, *folders_above(path)))):
                self.tree.skipped[path] = why

    def visit(self, path: str, folder: Folder, *, written: bool = False) -> None:
        """Look at one file. `written` says that it has changed, whatever its stamp."""
        known = self._known.files.get(path)
        kind = known.kind if known else self._catalog.kind_of(path)
        standing = folder.standing
        if name_of(path) == ".git":
            return
        if self._excluded(path):
            standing = "built"
        elif standing == "project" and self._ignored(path, folder, is_folder=False):
            standing = "ignored"
        is_code = bool(kind.language) or kind.role == "host"
        for_servers = is_code or self._catalog.is_manifest(path)
        may_be_config = standing == "ignored" and not folder.charged and kind.role not in ("data", "prose")
        if standing != "project" and not (for_servers or may_be_config):
            return
        found = self._status(path, kind, standing)
        if found is None:
            return
        status, standing = found
        if standing == "ignored" and not for_servers and status.st_size > _SMALL_BYTES:
            return
        file = File(path, stamp_of(status), kind, standing)
        young = max(status.st_mtime_ns, status.st_ctime_ns) > self._young
        same = known and not written and (known.stamp, known.standing) == (file.stamp, standing)
        if known and same and (known.digest is None or known.digest == self._digest(file)):
            known.digest = known.digest if young else None
            self.tree.files[path] = known
            return
        if standing == "project" and self._catalog.may_be_a_script(path):
            file.kind = self._catalog.recognize(path, self._start_of(path))
        if young and (for_servers or file.kind.language):
            file.digest = self._digest(file)
        self.tree.files[path] = file

    def _start_of(self, path: str) -> str:
        """Return the start of a file, or "" if it cannot be read. Whatever needs its text then says why."""
        try:
            with open(self._prefix + path, encoding="utf-8-sig", errors="replace") as opened:
                return opened.read(_START_OF_A_SCRIPT)
        except OSError:
            return ""

    def _status(
        self, path: str, kind: FileKind, standing: Standing
    ) -> tuple[os.stat_result, Standing] | None:
        """Return the status and standing of a regular file, through a link if it is one. Else None."""
        location = self._prefix + path
        try:
            status = os.lstat(location)
        except OSError as error:
            if standing == "project" and not isinstance(error, _GONE):
                self.tree.skipped[path] = f"{path} cannot be read ({error.strerror})."
            return None
        if stat.S_ISLNK(status.st_mode):
            self.tree.linked.add(path)
            try:
                status = os.stat(location)
            except OSError:
                return None  # The link leads nowhere, so there is no text to miss.
            inside = Path(os.path.realpath(location)).is_relative_to(self._root)
            if not inside and kind.language and standing == "project" and stat.S_ISREG(status.st_mode):
                self.tree.skipped[path] = f"{path} is a link out of the root."
            standing = "built"
        elif status.st_nlink > 1 and kind.language:
            self.tree.linked.add(path)
        return (status, standing) if stat.S_ISREG(status.st_mode) else None

    def _entries(self, path: str, folder: Folder) -> dict[str, os.DirEntry[str]] | None:
        try:
            with os.scandir(self._prefix + path) as listing:
                return {entry.name: entry for entry in listing}
        except OSError as error:
            if folder.standing == "project" and not isinstance(error, _GONE):
                self.tree.skipped[path] = f"The folder {path} cannot be read ({error.strerror})."
            return None

    def _enter(self, path: str, parent: Folder) -> Folder | None:
        """Return how a folder is walked, going by its name and place. None if it is not."""
        name = name_of(path)
        if name in NEVER_WALKED:
            return None
        if name in folder_names("dependency"):
            if not (parent.is_alias or parent.of_tool):
                self.tree.dependencies.add(path)
            return None
        if parent.of_tool and name_of(parent.charged).startswith("."):
            return None if name == "cache" else replace(parent, charged=path)
        if parent.standing != "built" and self._excluded(path):
            return Folder("built", parent.repository, path)
        if parent.standing != "project" or not self._ignored(path, parent, is_folder=True):
            return parent
        if name.startswith("."):
            return Folder("built", parent.repository, path, of_tool=True)
        output = name in folder_names("build") or name.startswith(("build-", "cmake-build-"))
        return Folder("built" if output else "ignored", parent.repository, path)

    def _enter_link(self, path: str, parent: Folder) -> Folder | None:
        """Return how a link to a folder is walked: a server knows the files there by the link's path."""
        real = Path(os.path.realpath(self._prefix + path))
        if parent.standing == "built":
            return None
        is_environment = any(os.path.exists(real / marker) for marker in _ENVIRONMENT_MARKERS)
        if is_environment or name_of(path) in folder_names("dependency"):
            self.tree.dependencies.add(path)
            return None
        inside = confine.relative(self._root, real)
        if inside is not None and (is_under(path, inside) or folder_names("dependency") & {*real.parts}):
            return None
        self.tree.folder_links[path] = str(real) if inside is None else inside
        return None if inside is None else Folder("built", parent.repository, path, is_alias=True)

    def _settle(self, path: str, folder: Folder, markers: frozenset[str]) -> Folder | None:
        """Return what a folder turns out to be, going by what it holds. None if it is not walked."""
        vendored = markers & _VENDOR_MARKERS and name_of(path) == "vendor"
        if vendored or markers & _ENVIRONMENT_MARKERS:
            holder = self.tree.folders[folder_of(path)]
            if holder.standing != "built":
                self.tree.dependencies.add(path)
            return None
        if "CACHEDIR.TAG" in markers or (".git" in markers and git.is_worktree(self._root / path)):
            return None
        if "CMakeCache.txt" in markers and not os.path.exists(self._root / path / "CMakeLists.txt"):
            return replace(folder, standing="built", charged=folder.charged or path)
        return replace(folder, repository=path) if ".git" in markers else folder

    def _too_large(self, folder: Folder) -> None:
        if folder.standing == "ignored":
            self.tree.skipped[folder.charged] = (
                f"The ignored folder {folder.charged} is too large to be searched whole; "
                "if it holds no code, list it under `exclude`."
            )

    def _ignored(self, path: str, folder: Folder, *, is_folder: bool) -> bool:
        key = f"{path}/" if is_folder else path
        verdict = self._known.ignored.get(key)
        if verdict is None:
            verdict = self._ignores.ignores(folder.repository, path, is_folder)
        self.tree.ignored[key] = verdict
        return verdict

    def _excluded(self, path: str) -> bool:
        return bool(self._exclude) and any(globs.matches(pattern, path) for pattern in self._exclude)

    def _digest(self, file: File) -> int | None:
        try:
            return hash(Path(self._root, file.path).read_bytes()) if file.size <= self._max_bytes else None
        except OSError:
            return None


def _exclude_patterns(pattern: str) -> list[str]:
    """Return the globs for an entry of `exclude`. One with no slash matches at any depth."""
    bare = pattern.removeprefix("./").removesuffix("/**").rstrip("/")
    return [bare.lstrip("/")] if "/" in pattern.rstrip("/") else [bare, f"**/{bare}"]
