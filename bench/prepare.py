"""The work folder: corpora, servers, peers and a clean install of Truename. Each step is done once."""

from __future__ import annotations

import hashlib
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
DJANGO = "django==5.2.7"
RXJS = "rxjs@7.8.2"
LARGE = (DJANGO, "sympy==1.13.3", "transformers==4.57.1")
PYTHON_PEERS = {"serena": "serena-agent==2.1.0", "agent-lsp": "agent-lsp==0.23.5"}
NODE_PACKAGES = {
    "cclsp": ("cclsp@0.7.0",),
    "pyright": ("pyright@1.1.414",),
    "tls": ("typescript-language-server@5.3.0", "typescript@5.9.3"),
    "tsc": ("typescript@7.1.2",),
}


class Failure(Exception):
    """The benchmark cannot go on. The message says why."""


@dataclass(frozen=True)
class Work:
    top: Path

    @property
    def bin(self) -> Path:
        """The whole PATH of everything measured. It has no package manager, so nothing can be fetched."""
        return self.top / "bin"

    def tool(self, name: str) -> Path:
        return self.top / "tools" / name

    def corpus(self, name: str) -> Path:
        return self.top / "corpora" / name

    def program(self, name: str) -> str:
        return str(self.bin / name)

    def own(self, name: str) -> str:
        """A program of Truename's environment."""
        return str(self.tool("truename") / "bin" / name)


def run(*command: object, cwd: Path | None = None) -> str:
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, cwd=cwd, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    except FileNotFoundError:
        raise Failure(f"The benchmark needs {words[0]}; install it and run again.") from None
    if done.returncode:
        raise Failure(f"`{' '.join(words)}` failed: {(done.stderr or done.stdout).strip()[-1500:]}")
    return done.stdout


def prepare(work: Work) -> None:
    _once(work.corpus("django"), DJANGO, lambda folder: _python_corpus(folder, (DJANGO,), whole=True))
    _once(work.corpus("large"), LARGE, lambda folder: _python_corpus(folder, LARGE, whole=False))
    _once(work.corpus("rxjs"), RXJS, _rxjs)
    for name, requirement in PYTHON_PEERS.items():
        _once(work.tool(name), requirement, partial(_environment, requirement=requirement))
    for name, packages in NODE_PACKAGES.items():
        _once(work.tool(name), packages, partial(_npm, packages=packages))
    _once(work.tool("python"), sys.version, _environment)
    if not shutil.which("rg"):
        _once(work.tool("ripgrep"), "ripgrep", _ripgrep)
    _once(work.tool("truename"), source_digest(), _truename)
    _link_programs(work)


def describe(work: Work) -> dict[str, object]:
    """The machine, and the versions that are not fixed above."""
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    programs = [work.own(name) for name in ("truename", "ty", "python")]
    programs += [work.program(name) for name in ("node", "git", "rg")]
    numbers = {Path(one).name: re.findall(r"\d+\.\d+[\w.]*", run(one, "--version"))[0] for one in programs}
    return {
        "machine": f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}",
        "versions": ", ".join(f"{name} {number}" for name, number in numbers.items()),
        "source": work.tool("truename.done").read_text().strip("'"),
    }


def source_digest() -> str:
    digest = hashlib.sha256()
    for path in sorted([CHECKOUT / "pyproject.toml", *(CHECKOUT / "src").rglob("*")]):
        if path.is_file() and "__pycache__" not in path.parts:
            digest.update(os.fsencode(path.relative_to(CHECKOUT)) + path.read_bytes())
    return digest.hexdigest()[:12]


def _once(folder: Path, recipe: object, build: Callable[[Path], None]) -> None:
    """The stamp is written last, so a step that was interrupted starts again."""
    stamp = folder.with_name(folder.name + ".done")
    if folder.is_dir() and stamp.is_file() and stamp.read_text() == repr(recipe):
        return
    print(f"preparing {folder.name}", flush=True)
    stamp.unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    build(folder)
    stamp.write_text(repr(recipe))


def _uv(*arguments: object) -> None:
    run(shutil.which("uv", path=str(Path(sys.executable).parent)) or "uv", "--quiet", *arguments)


def _environment(folder: Path, requirement: object = None) -> None:
    # uv's own environments have a start-up hook, which would slow `python -c pass`.
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    if requirement:
        # Compiled, as pip would leave it: otherwise the first start pays for that.
        _uv("pip", "install", "--compile-bytecode", "--python", folder / "bin/python", requirement)


def _truename(folder: Path) -> None:
    _uv("build", "--wheel", "--python", sys.executable, "--out-dir", folder / "wheel", CHECKOUT)
    _environment(folder, next((folder / "wheel").glob("*.whl")))


def _npm(folder: Path, packages: tuple[str, ...]) -> None:
    run("npm", "install", "--prefix", folder, "--no-audit", "--no-fund", "--loglevel=error", *packages)


def _ripgrep(folder: Path) -> None:
    if shutil.which("micromamba"):
        run("micromamba", "create", "--yes", "--prefix", folder / "usr", "-c", "conda-forge", "ripgrep")
    elif shutil.which("apt-get"):
        run("apt-get", "download", "ripgrep", cwd=folder)
        run("dpkg-deb", "--extract", next(folder.glob("*.deb")), folder)
    else:
        raise Failure("The benchmark needs ripgrep; put `rg` on PATH and run again.")


def _python_corpus(folder: Path, requirements: tuple[str, ...], *, whole: bool) -> None:
    """Only the packages' own folders; without `whole`, only their Python files."""
    options = ("--no-deps", "--link-mode=copy", "--python", sys.executable)
    _uv("pip", "install", *options, "--target", folder, *requirements)
    packages = {requirement.partition("==")[0] for requirement in requirements}
    for path in [path for path in folder.rglob("*") if path.is_file()]:
        if path.relative_to(folder).parts[0] not in packages or not (whole or path.suffix == ".py"):
            path.unlink()
    for entry in folder.iterdir():
        if entry.name not in packages:
            shutil.rmtree(entry)
    _commit(folder)


def _rxjs(folder: Path) -> None:
    """The sources and the top-level files. The built copies would double every answer."""
    archive = folder / run("npm", "pack", "--silent", RXJS, cwd=folder).strip()
    with tarfile.open(archive) as packed:
        for member in packed:
            parts = Path(member.name).parts[1:]
            wanted = parts and ".." not in parts and (len(parts) == 1 or parts[0] == "src")
            if wanted and member.isfile() and (content := packed.extractfile(member)):
                target = folder.joinpath(*parts)
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(content.read())
    archive.unlink()
    _commit(folder)


def _commit(folder: Path) -> None:
    settings = ("user.name=bench", "user.email=bench@example.invalid", "commit.gpgsign=false", "gc.auto=0")
    git = ("git", *(word for setting in settings for word in ("-c", setting)))
    run(*git, "init", "--quiet", cwd=folder)
    run(*git, "add", "--all", "--force", cwd=folder)
    run(*git, "commit", "--quiet", "--no-verify", "--message", "Corpus", cwd=folder)
    run(*git, "gc", "--quiet", cwd=folder)


def _link_programs(work: Work) -> None:
    programs: dict[str, str | Path | None] = {name: shutil.which(name) for name in ("git", "sh", "env")}
    programs |= {
        # A version manager's shim would not work in a scratch home.
        "node": run("node", "-p", "process.execPath").strip(),
        "rg": shutil.which("rg") or work.tool("ripgrep") / "usr/bin/rg",
        "pyright-langserver": work.tool("pyright") / "node_modules/.bin/pyright-langserver",
        "typescript-language-server": work.tool("tls") / "node_modules/.bin/typescript-language-server",
        "tsc": work.tool("tsc") / "node_modules/.bin/tsc",
    }
    work.bin.mkdir(exist_ok=True)
    for name, target in programs.items():
        if target is None or not os.access(target, os.X_OK):
            raise Failure(f"The benchmark needs {name}; install it and run again.")
        (work.bin / name).unlink(missing_ok=True)
        (work.bin / name).symlink_to(target)
    # A link would lead past the empty environment, to an interpreter with packages of its own.
    for name in ("python", "python3"):
        (work.bin / name).write_text(
            f'#!/bin/sh\nexec {shlex.quote(str(work.tool("python")))}/bin/python "$@"\n'
        )
        (work.bin / name).chmod(0o755)
