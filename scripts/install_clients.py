#!/usr/bin/env python3
"""Install the real MCP clients that the tests drive, at pinned versions. Needs Node 20 or later, and npm.

    python scripts/install_clients.py [PREFIX]

Packages go to PREFIX/opt/clients and commands to PREFIX/bin. No package's install script is run.
A second run with the same pins downloads nothing.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

# Command: package and version.
CLIENTS = {
    "mcp-inspector": ("@modelcontextprotocol/inspector", "2.12.0"),
    # The last version that runs on Node 20.
    "conformance": ("@modelcontextprotocol/conformance", "0.1.13"),
    "claude": ("@anthropic-ai/claude-code", "2.1.358"),
    "codex": ("@openai/codex", "0.177.3"),
    "gemini": ("@google/gemini-cli", "0.72.0"),
    "opencode": ("opencode-ai", "1.19.5"),
}
# These two rely on an install script to fetch their program out of a package made for the platform.
NATIVE = {
    "claude": "@anthropic-ai/claude-code-{platform}/claude",
    "opencode": "opencode-{platform}/bin/opencode",
}


def output(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def install(folder: Path) -> None:
    manifest = json.dumps({"private": True, "dependencies": dict(CLIENTS.values())}, indent=2)
    done = folder / "installed.json"
    if done.is_file() and done.read_text() == manifest:
        return
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "package.json").write_text(manifest)
    options = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error"]
    subprocess.run(["npm", "install", *options], cwd=folder, check=True)
    done.write_text(manifest)


def link(folder: Path, commands: Path) -> None:
    platform = output("node", "-p", "process.platform + '-' + process.arch")
    commands.mkdir(parents=True, exist_ok=True)
    for name, (package, version) in CLIENTS.items():
        program = folder / "node_modules" / NATIVE.get(name, f".bin/{name}").format(platform=platform)
        if not program.exists():
            sys.exit(f"{package} {version} left no {program}. Delete {folder} and run this again.")
        (commands / name).unlink(missing_ok=True)
        (commands / name).symlink_to(os.path.relpath(program, commands))
        print(f"{name}: {package} {version}")


def main() -> None:
    default = os.environ.get("PREFIX") or Path(__file__).resolve().parent.parent / ".servers"
    parser = argparse.ArgumentParser(description="Install the MCP clients that the tests drive.")
    parser.add_argument("prefix", nargs="?", type=Path, default=Path(default), metavar="PREFIX")
    prefix = parser.parse_args().prefix.resolve()
    if not (shutil.which("node") and shutil.which("npm")):
        sys.exit("The clients come from npm: install Node 20 or later, and run this again.")
    try:
        install(prefix / "opt" / "clients")
    except subprocess.CalledProcessError as error:
        sys.exit(f"npm failed with exit code {error.returncode}; its reason is above.")
    link(prefix / "opt" / "clients", prefix / "bin")


if __name__ == "__main__":
    main()
