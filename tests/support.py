"""A project on disk for a test to question."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import textwrap
from pathlib import Path

import pytest

import truename

TRUENAME = [sys.executable, "-m", "truename"]
# Where `scripts/install_servers.py` puts the language servers.
SERVERS = Path(os.environ.get("TRUENAME_TEST_SERVERS") or Path(__file__).parent.parent / ".servers")


class Project:
    def __init__(self, root):
        root.mkdir(parents=True)
        self.root = root.resolve()
        self._open = contextlib.AsyncExitStack()
        self.git("init", "-q", "-b", "main")

    def write(self, files):
        """Write {path: text or bytes}. Text is dedented, and loses a leading newline."""
        for path, content in files.items():
            file = self.root / path
            file.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                content = textwrap.dedent(content.removeprefix("\n")).encode()
            file.write_bytes(content)
        return self

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def replace(self, path, old, new):
        text = self.read(path)
        assert old in text
        (self.root / path).write_bytes(text.replace(old, new).encode())

    def at(self, path, snippet):
        """Target arguments for the `^` in a snippet of the file, or for the snippet's start."""
        text = self.read(path).removeprefix("\ufeff")
        offset = text.index(snippet.replace("^", "")) + max(snippet.find("^"), 0)
        lines = re.split(r"\r\n|\r|\n", text[:offset])
        return {"file_path": path, "line": len(lines), "character": len(lines[-1]) + 1}

    def site(self, path, snippet):
        """Return "path:line" for the first occurrence of a snippet, so that no test counts lines."""
        return f"{path}:{self.at(path, snippet)['line']}"

    def sites(self, path, *snippets):
        return [self.site(path, snippet) for snippet in snippets]

    def tree(self):
        """Every file's bytes, to compare before and after."""
        files = (file for file in self.root.rglob("*") if file.is_file() and ".git" not in file.parts)
        return {file.relative_to(self.root).as_posix(): file.read_bytes() for file in files}

    def git(self, *arguments):
        who = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "core.autocrlf=false"]
        done = subprocess.run(["git", *who, *arguments], cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "state")
        return self

    def configure(self, toml):
        """Write the user's own config file, which needs no trust."""
        folder = Path(os.environ["TRUENAME_CONFIG_DIR"])
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "config.toml").write_text(textwrap.dedent(toml), encoding="utf-8")

    async def open(self, **options):
        return await self._open.enter_async_context(truename.open(self.root, **options))

    def run(self, *arguments, stdin="", env=None):
        """Run the command line in the project."""
        return subprocess.run(
            [*TRUENAME, *arguments],
            cwd=self.root,
            input=stdin,
            env=os.environ | (env or {}),
            capture_output=True,
            encoding="utf-8",
        )

    def json(self, *arguments, **options):
        done = self.run(*arguments, "--json", **options)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    @contextlib.asynccontextmanager
    async def mcp(self, *arguments, env=None):
        """The official SDK's client, talking to `truename mcp` over stdio."""
        from mcp import ClientSession, StdioServerParameters, stdio_client

        server = StdioServerParameters(
            command=TRUENAME[0],
            args=[*TRUENAME[1:], "mcp", *arguments],
            env=os.environ | (env or {}),
            cwd=self.root,
        )
        async with stdio_client(server, sys.__stderr__) as streams, ClientSession(*streams) as session:
            await session.initialize()
            yield session

    async def close(self):
        await self._open.aclose()


def need(*programs):
    """The path of the first program. A test whose programs are missing is skipped; in CI, it fails."""
    search = os.pathsep.join((os.environ["PATH"], sysconfig.get_path("scripts")))
    paths = [shutil.which(program, path=search) for program in programs]
    if None in paths:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"{programs[paths.index(None)]} is missing; run scripts/test.py")
    return paths[0] if paths else None


def site_in(path, text, snippet):
    """Return "path:line" for the first occurrence of a snippet in a text that is not on disk as UTF-8."""
    return f"{path}:{len((text[: text.index(snippet)] + '.').splitlines())}"


def lines(items):
    """Each item as "path:line"."""
    return [f"{item.path}:{item.line}" for item in items]


def codes(answer):
    return [note.code for note in answer.notes]
