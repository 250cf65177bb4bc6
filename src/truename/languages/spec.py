"""The shape of `languages.toml` and `servers.toml`. Every default is the cautious one."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from truename.text import globs
from truename.text.file_kind import FileKind


@dataclass(frozen=True, eq=False)
class Server:
    """How to start one language server, and how it behaves.

    Strings in `args`, `env`, `settings` and `initialization_options` may hold `{root}`, `{state}` (a
    folder of its own outside the checkout), `{pid}` (ours) and whatever the
    language's layout adds, such as `{interpreter}`.
    """

    name: str
    # Names of the executable, best first. A final `*` stands for a version number.
    programs: Sequence[str]
    args: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    initialization_options: Mapping[str, Any] = field(default_factory=dict)
    # A script below `languages` that is the server. Node.js runs it, with the executable as its argument.
    script: str = ""
    # It loads the add-ons that the language's layout finds.
    add_ons: bool = False
    # Files to put in its state folder before each start: {path: content}.
    state_files: Mapping[str, str] = field(default_factory=dict)
    # It asks for its settings, so sending them as well would only make it reload.
    asks_for_settings: bool = False
    # This section of the settings goes into the initialization options instead.
    options_section: str = ""
    # Client capabilities beyond the standard ones.
    capabilities: Mapping[str, Any] = field(default_factory=dict)
    # Install commands. The first whose program this machine has is offered; else `homepage`.
    install: Sequence[str] = ()
    homepage: str = ""
    # Truename has been run against it. Any other entry rests on the server's manual and source.
    tested: bool = False
    # The command is from the user's config, so it may be a path.
    configured: bool = False
    # A hook that tells whether an executable of the right name really is this server.
    accept: str = ""
    # A subclass of `LspClient` for quirks that no key expresses. It takes the placeholders' values first.
    client: str = ""
    startup_timeout_ms: int = 15_000

    # The keys of `lsp.readiness.Signals`. Left empty, the server counts as ready once it is quiet.
    ready: Mapping[str, Any] = field(default_factory=dict)
    # What usually helps when it says that it could not load the project.
    remedy: str = ""
    # It loads a project only once a file of it is open.
    needs_open_file: bool = True
    # It answers position requests for files that are not open.
    closed_files: bool = False
    # How it learns of a change on disk. "events": it is told. "open": the file is opened as well.
    # "reopen": and so is every open file that may depend on it.
    sync: Literal["events", "open", "reopen"] = "open"
    # Changes that only a restart makes it see: a glob for each of "created", "changed" and "deleted".
    restart_on: Mapping[str, str] = field(default_factory=dict)
    # Once it has reported an error whose message matches this, it cannot follow any change of the files.
    # From a server that an earlier call started, the error may be a stale one, so a new server is asked.
    confused_by: str = ""
    # Told of a new file, it loads it only when something is asked about it.
    lazy_created: bool = False
    # Its first request on a file compiles that file, which may take as long as indexing does.
    slow_open: bool = False
    # A file that is opened while it works on a request may keep the disk's text, and take no change.
    opens_when_idle: bool = False
    # It mishandles a change that replaces the whole text without a range.
    ranged_changes: bool = False
    max_open: int = 48
    max_requests: int = 16

    # "auto" pulls if the server offers that. "changes" is for one that pushes only when a file's set changes.
    # Anything else but these, "pull" and "push" names a hook.
    diagnostics: str = "auto"
    # It reports what parsing finds, and no type errors.
    syntax_only: bool = False
    # It answers a pull with "unchanged", after pushing the set if that differs from the last one.
    shares_reports: bool = False
    # It pushes the errors of a project's config files. Those whose code or message matches this are harmless.
    config_errors: str = ""
    # Pushes may come in stages: how long it gets to follow up an empty one. 0 if the first is the last.
    follow_up_ms: int = 4000
    # Its push for an earlier text can follow its reply to a later request, so each text is checked twice.
    pushes_late: bool = False
    # Opening a file cancels the check of those that were opened before.
    checks_latest_only: bool = False
    # Opening a file can make it drop the text of the one before. It then checks others against the disk's.
    drops_texts: bool = False
    # Its empty report means nothing: for a file that its settings exclude, without this program,
    # or beside a diagnostic with this code.
    skips_excluded: bool = False
    checks_with: str = ""
    unchecked_code: str = ""
    # It checks a file only when told that it was saved.
    checks_on_save: bool = False
    # Its pushes carry the version of the text.
    versioned: bool = False
    # Where the server's own check is incomplete: the compiler that checks the files on disk, and its hook.
    checker: str = ""
    checker_hook: str = ""
    # It can try in memory a file that is not on disk; a changed file's effect on other files.
    overlay_adds: bool = False
    overlay_dependents: bool = True

    # In a file that it reads from disk, a byte order mark takes a column.
    counts_bom: bool = False
    # The kind of semantic token with which it marks lines that the preprocessor leaves out.
    inactive_token: str = ""
    # Matches the code or the message of the hints with which it marks code that it does not check.
    inactive_hint: str = ""
    # Matches the code and message of the errors that it reports only because a type is unknown.
    errors_of_unknown_types: str = ""
    # The column unit that it uses, whatever it has agreed to.
    columns: str = ""
    # The `workspace/executeCommand` commands that may be run. They only propose edits.
    commands: Sequence[str] = ()
    # Methods that work though it does not say so, and the reverse.
    provides: Sequence[str] = ()
    lacks: Sequence[str] = ()
    # What every project-wide answer from it may lack.
    blind_spot: str = ""
    # It is a wrapper, and the command line of the process that does the work matches this.
    inner: str = ""
    # An error message that only means "nothing here".
    empty_error: str = ""
    # One that means "this closed file is in no build that I have loaded".
    unloaded_error: str = ""


@dataclass(frozen=True, eq=False)
class Language:
    id: str
    name: str
    # Each extension or file name, with the id by which LSP knows such a file.
    extensions: Mapping[str, str] = field(default_factory=dict)
    file_names: Mapping[str, str] = field(default_factory=dict)
    # Its folder in `languages`, if that differs from the id.
    family: str = ""
    # The class in that folder's `dialect` module that reads its files, and the extensions that need another.
    dialect: str = ""
    dialects: Mapping[str, str] = field(default_factory=dict)
    # Its files are scripts beside a project's code, so a map of that code is whole without them.
    auxiliary: bool = False
    # The characters beyond letters and digits in which its names can end, if it has no grammar.
    name_endings: str = ""
    # Globs for the programs that a script with no extension may name after `#!`. Its servers must take one.
    interpreters: Sequence[str] = ()
    # Other names that users give it.
    aliases: Sequence[str] = ()
    # Globs for the names of files that mark a project's folder, and of others that configure it.
    root_markers: Sequence[str] = ()
    manifests: Sequence[str] = ()
    # By a manifest's name, its dotted keys that have no say in how sources are checked.
    unread_keys: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # Names of its dependency folders. `*` stands for those that no other language names.
    dependency_folders: Sequence[str] = ()
    # Globs for the names of other files that its sources may include.
    included: Sequence[str] = ()
    # Environment variables that change its answers. Clients that differ in one get a server each.
    environment: Sequence[str] = ()
    # Extensions of files that others do not include, so that a change to one affects it alone.
    leaves: Sequence[str] = ()
    # What must stay of a file that an overlay hides, for its neighbours to be checked at all.
    preamble: str = ""
    # The hook that shares the projects out among server instances. `projects` has the general ones.
    layout: str = "projects:server_per_project"
    # That hook reads files which are not watched, so it is run again for every call.
    layout_unwatched: bool = False
    servers: Sequence[Server] = ()
    companions: Sequence[Server] = ()
    # The user's overrides as text: servers started under other overrides are not reused.
    fingerprint: str = ""

    def lsp_id(self, path: str) -> str:
        name = posixpath.basename(path)
        extension = posixpath.splitext(name)[1]
        found = self.file_names.get(name) or self.extensions.get(extension)
        return found or self.extensions.get(extension.lower(), self.id)

    def kind(self, extension: str = "") -> FileKind:
        """Return the kind of its files that have this extension."""
        family, dialect = self.family or self.id, self.dialects.get(extension, self.dialect)
        return FileKind(
            self.id,
            family,
            dialect and f"truename.languages.{family}.dialect:{dialect}",
            "source",
            name_endings=self.name_endings,
        )

    def includes(self, path: str) -> bool:
        return any(globs.matches(pattern, posixpath.basename(path)) for pattern in self.included)

    def is_manifest(self, path: str) -> bool:
        name = posixpath.basename(path)
        return any(globs.matches(pattern, name) for pattern in (*self.root_markers, *self.manifests))
