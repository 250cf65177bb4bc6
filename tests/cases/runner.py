"""Run one archive: write its project, run its script, and then verify its markers."""

import asyncio
import difflib
import os
import shlex
import subprocess
import sys
from pathlib import Path, PurePosixPath

import pytest
from cases import archive as archives
from cases import judges, markers

from support import SERVERS, Project, need
from truename.frontends.cli import daemon_command

# A Python with the frameworks that cases import. `scripts/install_servers.py` makes it.
FRAMEWORKS = SERVERS / "opt" / "frameworks"
# The programs that a case needs merely because it has a file of this kind.
_PROGRAMS = {
    (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs"): ("tsc", "node"),
    (".go",): ("gopls", "go"),
    (".rs",): ("rust-analyzer", "cargo"),
    (".c", ".cc", ".cpp"): ("clangd",),
    (".java",): ("jdtls",),
    (".php",): ("intelephense",),
    (".lua",): ("lua-language-server",),
}


def run(path, folder, monkeypatch, *, update=False, config="config.toml"):
    """Raise `markers.Mismatch` unless the archive at `path` holds. `folder` is an empty one to work in."""
    archive = archives.parse(path.read_text(encoding="utf-8"))
    _check_form(archive)
    _require_programs(archive)
    programs = [FRAMEWORKS / ("Scripts" if os.name == "nt" else "bin"), Path(sys.executable).parent]
    need(str(programs[0] / "python"))
    monkeypatch.setenv("PATH", os.pathsep.join([*map(str, programs), os.environ["PATH"]]))
    monkeypatch.setenv("VIRTUAL_ENV", str(FRAMEWORKS))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")

    project = Project(folder / "job" / "project")
    root = project.root.as_posix()
    project.write({name: text.replace("$CASE_ROOT", root).encode() for name, text in archive.files.items()})
    project.commit()
    if config in archive.extras:
        project.configure(archive.extras[config])

    def compare_golden(name, actual):
        expected = archive.extras.get(name)
        if actual != expected and update:
            text = archives.with_extra(path.read_text(encoding="utf-8"), name, actual)
            path.write_text(text, encoding="utf-8", newline="\n")
        elif actual != expected:
            difference = difflib.ndiff((expected or "").splitlines(), actual.splitlines())
            raise markers.Mismatch("\n".join([f"@{name} differs; --update rewrites it", *difference]))

    async def verify():
        try:
            await markers.verify(project, archive, compare_golden)
        finally:
            await project.close()

    if archive.has_commands:
        _run_script(archive.script, project, folder)
    if _asks(archive):
        asyncio.run(verify())


def _asks(archive):
    return any(marker.name in (*markers.QUESTIONS, *markers.EDITS) for marker in archive.markers)


def _check_form(archive):
    for marker in archive.markers:
        if marker.name not in (*markers.QUESTIONS, *markers.EXPECTATIONS, *markers.EDITS, "needs"):
            raise markers.Mismatch(f"{marker}: there is no such marker")
        if marker.name in markers.EXPECTATIONS and not _asks(archive):
            raise markers.Mismatch(f"{marker}: it belongs to no question")
    if not archive.has_commands and not _asks(archive):
        raise markers.Mismatch("the case checks nothing: it has neither a script nor a question")


def _require_programs(archive):
    suffixes = {PurePosixPath(name).suffix for name in archive.files}
    need(*(name for kinds, names in _PROGRAMS.items() if suffixes.intersection(kinds) for name in names))
    need(*(name for marker in archive.markers if marker.name == "needs" for name in marker.arguments))


def _run_script(script, project, folder):
    """Run the script under `bash -e`. Its commands share one daemon, which is stopped afterwards."""
    if os.name == "nt":
        pytest.skip("the scripts of cases need a POSIX system")
    judge = shlex.join([sys.executable, "-I", "-S", judges.__file__])
    prelude = [f'{name}() {{ {judge} {name} "$@"; }}' for name in judges.JUDGES]
    prelude += [f"reset() {{ {judges.RESET}; }}", """trap 'echo "failed at line $LINENO" >&2' ERR"""]
    environment = {name: value for name, value in os.environ.items() if name != "TRUENAME_NO_DAEMON"}
    environment["SCRATCH"] = str(folder)
    for role in ("AUTHOR", "COMMITTER"):
        environment |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.invalid"}
    options = {"cwd": project.root, "env": environment, "stdin": subprocess.DEVNULL}
    log = folder / "script.log"
    try:
        with log.open("wb") as output:
            # The prelude shares the script's first line, so that bash counts lines as the archive does.
            command = [need("bash"), "-ec", "; ".join([*prelude, script])]
            failed = subprocess.call(command, stdout=output, stderr=output, **options)
    finally:
        # In this process, as a new one would spend a third of a second on its imports.
        daemon_command.main(["stop", "--root", str(project.root)])
    if failed:
        raise markers.Mismatch(
            log.read_text(encoding="utf-8", errors="replace")[-6000:] or "the script failed"
        )
