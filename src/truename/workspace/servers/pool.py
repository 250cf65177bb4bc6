"""The servers of one root: started when first needed, shared between calls, and bounded in number."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from truename.errors import InputError, ServerError, Unavailable
from truename.languages import Language, Server, discovery, projects
from truename.languages.projects import ServerScope
from truename.languages.variants import Region, Variant, Variants
from truename.text.cache import CacheKey
from truename.text.document import Document
from truename.text.paths import nearest
from truename.workspace.context import Context
from truename.workspace.servers import launch
from truename.workspace.servers.capacity import Capacity
from truename.workspace.servers.lease import Lease
from truename.workspace.servers.positions import Positions
from truename.workspace.servers.regions import Regions
from truename.workspace.servers.relevance import is_utf8
from truename.workspace.servers.session import Session
from truename.workspace.servers.supervisor import Supervisor

_SESSIONS = CacheKey[dict[Hashable, Session | None]]()
_SESSION_OF_FILE = CacheKey[Session]()
_REGIONS = CacheKey[list[Region]]()
_KEPT_ORIGINS = 20_000


class Pool:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.capacity = Capacity()
        self.supervisors: dict[Hashable, Supervisor] = {}
        # For a dependency's path: the language and the folder of the server that returned it.
        self._origins: dict[str, tuple[str, str]] = {}
        self._found: dict[Hashable, Supervisor] = {}

    async def session(self, context: Context, path: str) -> Session:
        """Return the server for a file, started if need be. Raises `Unavailable` or `ServerError`."""
        session = context.cache.compute(_SESSION_OF_FILE, lambda: self._session_of(context, path), path)
        await session.start()
        return session

    async def session_for(self, context: Context, language_id: str, folder: str = "") -> Session:
        """Return the server for one of the folders in `scopes`, started if need be."""
        session = self._session(context, language_id, folder)
        await session.start()
        return session

    def lacks(self, context: Context, path: str) -> Unavailable | None:
        """Return why a file has no server, as far as can be told without starting one, or None."""
        try:
            supervisor = self.supervisors[self._session_of(context, path).key]
        except Unavailable as error:
            return error
        return supervisor.refusal(context) if supervisor.unstartable else None

    def runs(self, context: Context, path: str) -> bool:
        """Return whether a file's server has been started, and is still there."""
        return not self.lacks(context, path) and bool(
            self.supervisors[self._session_of(context, path).key].at_hand
        )

    async def companions(self, context: Context, path: str) -> list[Session]:
        """Return the installed linters for a file. One that will not start gets a note."""
        language_id, folder = self.place(context, path)
        if not language_id or language_id in context.settings.disabled:
            return []
        found = []
        for spec in context.catalog[language_id].companions:
            try:
                if session := self._handle(context, context.catalog[language_id], folder, spec):
                    await session.start()
                    found.append(session)
            except Unavailable:
                context.remark(f"{spec.name} is installed but does not start; run `truename doctor`.")
            except ServerError as error:
                context.gap(error.code, error.message)
        return found

    def stamp(self, context: Context) -> Hashable:
        """Return what answers depend on beside the snapshot: unwatched builds, and the environment."""
        languages = [context.catalog[language_id] for language_id in context.snapshot.languages()]
        unwatched = (language for language in languages if language.layout_unwatched)
        builds = [
            repr(scope.stamp)
            for language in unwatched
            for scope in launch.scopes_of(context, language).values()
        ]
        return *builds, *(context.env.get(name) for language in languages for name in language.environment)

    def group(self, context: Context, paths: Iterable[str]) -> list[list[str]]:
        """Return the paths, split by the server instance that serves them. No server is started."""
        groups: dict[Hashable, list[str]] = {}
        for path in paths:
            language_id, folder = self.place(context, path)
            key = (language_id, folder, is_utf8(path), self._unserved(context, language_id, folder, path))
            groups.setdefault((key, _variant_of(context, language_id, folder, path)), []).append(path)
        return list(groups.values())

    def scopes(self, context: Context, language_id: str) -> list[ServerScope]:
        """Return the scopes that have files to serve, or the root's if none has."""
        language = context.catalog[language_id]
        scopes = launch.scopes_of(context, language)
        used = projects.by_project(context.snapshot.sources(language_id), scopes) if len(scopes) > 1 else {}
        return [scopes[folder] for folder in sorted(used) or [""]]

    async def warm(self, context: Context, languages: Iterable[str]) -> None:
        """Start servers and wait for their indexes. What fails gets a note."""

        async def warm_one(language_id: str) -> None:
            try:
                await (
                    await self.session_for(context, language_id, self.scopes(context, language_id)[0].folder)
                ).ready()
            except ServerError as error:
                context.gap(error.code, error.message)

        wanted = [context.catalog.known(language_id) for language_id in languages]
        await asyncio.gather(*map(warm_one, wanted[: context.settings.max_servers]))

    async def restart(self, context: Context, language_id: str = "") -> list[Supervisor]:
        """Stop a language's servers, or all, and forget their crashes. Return those that were running."""
        supervisors = [
            supervisor
            for supervisor in self.supervisors.values()
            if language_id in ("", supervisor.language.id)
        ]
        running = [supervisor for supervisor in supervisors if supervisor.mirror]
        for supervisor in supervisors:
            supervisor.retire()
            supervisor.failures, supervisor.last_error, supervisor.unstartable = 0, "", False
        context.cache.clear()
        context.snapshot.forget()
        await asyncio.sleep(0)
        return running

    async def close(self) -> None:
        while self.capacity.tasks or any(supervisor.mirror for supervisor in self.supervisors.values()):
            for supervisor in self.supervisors.values():
                supervisor.retire()
            await asyncio.wait(self.capacity.tasks)
        self.supervisors.clear()

    def supervisor(
        self, context: Context, language: Language, scope: ServerScope, companion: Server | None = None
    ) -> Supervisor | None:
        """Return the instance that serves this client, running or not. None if no executable is found."""
        variables = tuple(context.env.get(name, "") for name in language.environment)
        tools = (scope.values.get("interpreter"), *scope.programs.values())
        wanted = (language.id, scope.folder, scope.variant, language.fingerprint, tools, variables)
        # Searching takes longer than a warm answer does, so it is skipped while what it found last runs.
        search = (wanted, companion and companion.name, context.env.get("PATH"))
        if (supervisor := self._found.get(search)) and supervisor.mirror:
            return supervisor
        found = launch.candidates(context, language, scope, [companion] if companion else language.servers)
        if not found:
            return None
        key = (*wanted, companion is not None, found[0].spec.name, os.path.realpath(found[0].program))
        if key not in self.supervisors:
            self.supervisors[key] = Supervisor(
                self.capacity, key, language, scope.folder, found, companion=companion is not None
            )
        supervisor = self._found[search] = self.supervisors[key]
        supervisor.candidates = found
        return supervisor

    def _remember_origin(self, supervisor: Supervisor, path: str) -> None:
        """Have later questions about a dependency's file go to the server that returned it."""
        if not supervisor.companion:
            self._origins[path] = (supervisor.language.id, supervisor.folder)
            if len(self._origins) > _KEPT_ORIGINS:
                del self._origins[next(iter(self._origins))]

    def place(self, context: Context, path: str, *, required: bool = False) -> tuple[str, str]:
        """Return the language and the folder of a file's server. Both are "" for a file of no language."""
        language_id, folder = context.catalog.language_of(path), None
        if os.path.isabs(path):
            origin = self._origins.get(path)
            if origin and language_id in ("", origin[0]) and origin[0] in context.catalog:
                language_id, folder = origin
            path = path.removeprefix(self.root.as_posix() + "/")
        if not language_id and required:
            message = (
                f"No language is known for {path or '.'}; add its extension to servers.LANGUAGE.extensions."
            )
            raise Unavailable("unsupported", message)
        if not language_id:
            return "", ""
        scopes = launch.scopes_of(context, context.catalog[language_id])
        return language_id, folder if folder is not None and folder in scopes else nearest(path, scopes)

    def _session_of(self, context: Context, path: str) -> Session:
        language_id, folder = self.place(context, path, required=True)
        if not is_utf8(path):
            raise Unavailable("unsupported", "No server takes a file whose name is not UTF-8; rename it.")
        if advice := self._unserved(context, language_id, folder, path):
            raise Unavailable("not_installed", advice)
        return self._session(context, language_id, folder, _variant_of(context, language_id, folder, path))

    def _unserved(self, context: Context, language_id: str, folder: str, path: str) -> str:
        """Return what to do if a file needs an add-on that its server lacks, or else ""."""
        if not language_id or language_id in context.settings.disabled:
            return ""
        language, extension = context.catalog[language_id], os.path.splitext(path)[1]
        scope = launch.scopes_of(context, language)[folder]
        if extension not in scope.add_ons:
            return ""
        session = self._handle(context, language, folder, None)
        spec = session.spec if session else Server("", (), add_ons=True)
        return launch.unserved(context, language, scope, spec).get(extension, "")

    def _session(
        self, context: Context, language_id: str, folder: str, variant: Variant | None = None
    ) -> Session:
        if language_id in context.settings.disabled:
            raise Unavailable(
                "disabled", f"{language_id} is switched off; take it out of `disabled` to use it."
            )
        language = context.catalog[language_id]
        if session := self._handle(context, language, folder, None, variant):
            return session
        names = ", ".join(server.programs[0] for server in language.servers) or "nothing"
        advice = discovery.advice(language, context.env)
        raise Unavailable(
            "not_installed", f"No {language.name} server was found (looked for {names}). {advice}"
        )

    def _handle(
        self,
        context: Context,
        language: Language,
        folder: str,
        companion: Server | None,
        variant: Variant | None = None,
    ) -> Session | None:
        """Return the call's one session with an instance, so that a failed start is not tried again."""
        kept, key = context.cache.compute(_SESSIONS, dict), (language.id, folder, companion, variant)
        if key not in kept:
            scope = launch.scopes_of(context, language)[folder]
            if variant:
                scope = replace(scope, values={**scope.values, **variant.values}, variant=variant)
            supervisor = self.supervisor(context, language, scope, companion)
            kept[key] = self._open(context, supervisor, scope) if supervisor else None
        return kept[key]

    def _open(self, context: Context, supervisor: Supervisor, scope: ServerScope) -> Session:
        lease = Lease(context, supervisor, scope)

        def regions(document: Document) -> list[Region]:
            if supervisor.companion or not context.snapshot.is_project(document.path):
                return []
            find = partial(scope.variants.regions, document, partial(_read, context))
            found = context.cache.compute(_REGIONS, find, document)
            return [region for region in found if region.variant != scope.variant]

        async def session_of(variant: Variant) -> Session:
            session = self._session(context, supervisor.language.id, scope.folder, variant)
            await session.start()
            return session

        positions = Positions(lease, partial(self._remember_origin, supervisor))
        return Session(lease, positions, Regions(context, regions, session_of))


def _variant_of(context: Context, language_id: str, folder: str, path: str) -> Variant | None:
    """Return the build variant whose server answers for a file, or None for the default one."""
    variants = (
        launch.scopes_of(context, context.catalog[language_id])[folder].variants if language_id else None
    )
    if variants is None or type(variants) is Variants or not (document := _read(context, path)):
        return None
    return variants.of_file(document, partial(_read, context))


def _read(context: Context, path: str) -> Document | None:
    try:
        return context.document(path) if context.snapshot.is_project(path) else None
    except InputError:
        return None
