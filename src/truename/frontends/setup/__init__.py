"""`truename setup`: put the server, the skill and the hook into clients' own files."""

from __future__ import annotations

import argparse
import difflib
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from truename.errors import InputError
from truename.frontends import terminal
from truename.frontends.cli.common_options import Suggestions, add_common
from truename.frontends.cli.main import Parser
from truename.frontends.setup.clients import Client, clients
from truename.frontends.setup.plan import Plan, Wish
from truename.system import launcher
from truename.text.diff import unified
from truename.text.encoding import printable
from truename.workspace.root import is_client_folder, is_too_wide, walk_up

NAMES = ("claude", "codex", "gemini", "antigravity", "cursor", "vscode", "opencode")


def build_parser() -> argparse.ArgumentParser:
    parser = Parser(
        prog="truename setup",
        description="Register Truename with coding agents. Other entries and comments in their files stay.",
    )
    parser.add_argument(
        "clients",
        nargs="*",
        choices=Suggestions(NAMES),
        metavar="CLIENT",
        help=f"{', '.join(NAMES)}; default: those that are found",
    )
    parser.add_argument(
        "--scope",
        choices=("project", "user"),
        default="project",
        help="this project's files (the default), or your own, for every project",
    )
    switch = argparse.BooleanOptionalAction
    parser.add_argument("--write", action=switch, help="let the agent apply edits through Truename")
    parser.add_argument("--hooks", action=switch, help="tell the agent the errors that each edit introduces")
    parser.add_argument("--dry-run", action="store_true", help="show what would change, and write nothing")
    parser.add_argument("--remove", action="store_true", help="take out the server, the skill and the hook")
    add_common(parser)
    return parser


@dataclass
class Outcome:
    client: str
    state: str = ""
    files: list[dict[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    error: dict[str, str] | None = None


def main(argv: Sequence[str]) -> int:
    options = build_parser().parse_intermixed_args(argv)
    top = _project(options.root) if options.scope == "project" else Path.home()
    known = clients(options.scope, top)
    chosen = _choose(known, options)
    run = _Run(options, top, known)
    outcomes = [run.client(client) for client in chosen]
    if options.remove and not options.clients:
        outcomes = [outcome for outcome in outcomes if outcome.files or outcome.error or outcome.notes]
    (_print_json if options.json else _print_text)(outcomes, options, top)
    return 2 if any(outcome.error for outcome in outcomes) else 0


def _project(given: str | None) -> Path:
    if given and not os.path.isdir(given := os.path.expanduser(given)):
        raise InputError("bad_root", f"{given} is no folder; give the project's folder as --root.")
    root = os.path.realpath(given) if given else walk_up(".")
    if is_too_wide(root) or is_client_folder(root):
        raise InputError("bad_root", f"{root} is no project; run this inside one, or use --scope user.")
    return Path(root)


def _choose(known: list[Client], options: argparse.Namespace) -> list[Client]:
    by_name = {client.name: client for client in known}
    listed = f"name one of {', '.join(NAMES)}"
    for name in options.clients:
        if name not in by_name:
            near = difflib.get_close_matches(name.lower(), NAMES, 1)
            way_out = f"did you mean {near[0]}?" if near else f"{listed}."
            raise InputError("bad_argument", f"{name!r} is no client that setup knows; {way_out}")
    if options.clients:
        return [by_name[name] for name in dict.fromkeys(options.clients)]
    found = [client for client in known if options.remove or client.is_present()]
    if not found:
        raise InputError("bad_argument", f"No client was found on this machine; {listed}.")
    return found


class _Run:
    def __init__(self, options: argparse.Namespace, top: Path, known: list[Client]) -> None:
        self.options = options
        self.top = top
        # Those that may still need a skill that several share.
        self.remaining = list(known)
        self.shared = options.scope == "project"
        self.wish = Wish(launcher.command(shared=self.shared), options.write, options.hooks)
        self.reported: set[Path] = set()

    def client(self, client: Client) -> Outcome:
        """Set up one client, whose files are all checked first. Its fault does not stop the others."""
        outcome = Outcome(client.name)
        plan = Plan(client, self.top if self.shared else None)
        try:
            if self.options.remove:
                sharers = (Plan(c, None) for c in self.remaining if c != client and c.skills == client.skills)
                plan.remove(keep_skill=any(other.is_registered() for other in sharers))
            else:
                plan.install(self.wish)
            changed = [file for file in plan.files.opened.values() if file.action != "unchanged"]
            for file in changed:
                file.check()
            for file in changed:
                row = {"path": self._shown(file.path), "action": file.action}
                if not self.options.dry_run:
                    file.save(self.top)
                elif file.real in self.reported:
                    continue
                elif file.path.suffix not in (".md", ".js"):
                    # Without context, which could show another server's keys.
                    row["diff"] = unified(row["path"], file.original, file.text, context=0)
                self.reported.add(file.real)
                outcome.files.append(row)
        except InputError as error:
            outcome.state, outcome.error = "failed", {"code": error.code, "message": error.message}
            return outcome
        outcome.notes = plan.notes
        if self.options.remove:
            self.remaining.remove(client)
            outcome.state = "removed" if changed else "nothing to remove"
            return outcome
        switches = [] if plan.write is None else ["writing on" if plan.write else "read-only"]
        switches.append("hook on" if plan.hooks else "no hook")
        outcome.state = f"{'set up' if changed else 'already set up'} ({', '.join(switches)})"
        if changed:
            advice = (client.project_advice * self.shared, client.hook_advice * plan.hooks)
            outcome.notes += filter(None, advice)
        return outcome

    def _shown(self, path: Path) -> str:
        if not path.is_relative_to(self.top):
            return str(path)
        return ("" if self.shared else "~/") + path.relative_to(self.top).as_posix()


def _remark(outcomes: list[Outcome], options: argparse.Namespace) -> str:
    if options.remove or options.scope != "project" or not any(outcome.files for outcome in outcomes):
        return ""
    program = launcher.command(shared=True)[0]
    if not os.path.isabs(program):
        return ""
    return (
        f"The files name {program}, a path of this machine. "
        "Before you commit them, install Truename with `uv tool install` or pipx and run setup again."
    )


def _print_json(outcomes: list[Outcome], options: argparse.Namespace, top: Path) -> None:
    errors = [outcome.error for outcome in outcomes if outcome.error]
    data: dict[str, Any] = {
        "status": "error" if errors else "complete",
        "results": [{k: v for k, v in vars(outcome).items() if v is not None} for outcome in outcomes],
        "scope": options.scope,
        "dry_run": options.dry_run,
    }
    if options.scope == "project":
        data["root"] = str(top)
    if errors:
        data["error"] = errors[0]
    if remark := _remark(outcomes, options):
        data["notes"] = [{"code": "info", "message": remark}]
    print(json.dumps(data))


def _print_text(outcomes: list[Outcome], options: argparse.Namespace, top: Path) -> None:
    lines = [f"Project {top}" if options.scope == "project" else "Your own settings, for every project"]
    if options.dry_run:
        lines[0] += " (dry run: nothing is written)"
    for outcome in outcomes:
        lines.append(f"{outcome.client}: {outcome.state}")
        for file in outcome.files:
            lines.append(f"  {file['action']} {file['path']}")
            diff = file.get("diff", "").splitlines()
            hunks = next((at for at, line in enumerate(diff) if line.startswith("@@")), 0)
            lines += (f"    {line}" for line in diff[hunks:])
        lines += (f"  note: {note}" for note in outcome.notes)
    if not outcomes:
        lines.append("nothing to remove")
    if remark := _remark(outcomes, options):
        lines.append(f"note: {remark}")
    terminal.show(printable("\n".join(lines)))
    for outcome in outcomes:
        if outcome.error:
            terminal.show(printable(f"error: {outcome.client}: {outcome.error['message']}"), refusal=True)
