"""Recall against the running program.

    python bench/recall.py trace ROOT CALLS.json -- SCRIPT_OR_-m_MODULE ARGS...
    python bench/recall.py judge ROOT CALLS.json [--functions 200] [--seed 1] [--wider MORE_CALLS.json]

`trace` needs only the standard library, so run it with the project's own interpreter. It runs a workload
and records each call, or property read, from a file under ROOT to a function under ROOT whose name the
site spells. `judge` asks Truename for the references of a seeded sample of those functions, and counts the
recorded sites that its answer and the server's own list account for. A true site that the workload never runs
counts as false in the ranking, so that is also judged by the trace of a wider workload, if one is given. A
result by duck typing is contradicted if both traces show only calls into other hierarchies there.
"""

from __future__ import annotations

import argparse
import ast
import asyncio
import json
import os
import random
import runpy
import subprocess
import sys
import threading
from collections import Counter
from functools import cache
from itertools import islice
from pathlib import Path
from types import CodeType, FrameType
from typing import Any


def trace(root: Path, output: Path, workload: list[str]) -> None:
    prefix = str(root) + os.sep
    # By identity, as equal code objects can come from different files.
    seen: dict[tuple[int, int, int], tuple[CodeType, CodeType, int]] = {}

    def on_event(frame: FrameType, event: str, _: object) -> None:
        if event == "call" and (caller := frame.f_back) and frame.f_code.co_filename.startswith(prefix):
            key = (id(frame.f_code), id(caller.f_code), caller.f_lasti)
            if key not in seen:
                seen[key] = (frame.f_code, caller.f_code, caller.f_lasti)

    as_module = workload[0] == "-m"
    sys.argv = workload[as_module:]
    sys.path[0] = os.getcwd() if as_module else os.path.dirname(os.path.abspath(workload[0]))
    threading.setprofile(on_event)
    sys.setprofile(on_event)
    try:
        (runpy.run_module if as_module else runpy.run_path)(sys.argv[0], run_name="__main__")
    except SystemExit:
        pass
    finally:
        sys.setprofile(None)
    calls: dict[str, set[tuple[str, int, int]]] = {}
    for callee, caller, instruction in list(seen.values()):
        ours = (
            caller.co_filename.startswith(prefix)
            and "site-packages" not in caller.co_filename + callee.co_filename
        )
        if ours and (site := _spelling(callee.co_name, caller, instruction)):
            line = _definitions(callee.co_filename).get((callee.co_name, callee.co_firstlineno))
            if line:
                key = f"{callee.co_filename.removeprefix(prefix)}:{line}:{callee.co_name}"
                calls.setdefault(key, set()).add((caller.co_filename.removeprefix(prefix), *site))
    output.write_text(json.dumps({key: sorted(sites) for key, sites in sorted(calls.items())}))
    print(f"{len(calls)} functions, {sum(map(len, calls.values()))} sites")


@cache
def _nodes(file: str) -> list[ast.AST]:
    is_source = file.endswith(".py") and os.path.isfile(file)
    return list(ast.walk(ast.parse(Path(file).read_bytes()))) if is_source else []


@cache
def _definitions(file: str) -> dict[tuple[str, int], int]:
    """The line of each `def`, by its name and by its first line, which is its first decorator's."""
    found = (node for node in _nodes(file) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef))
    return {(n.name, min([n.lineno, *(d.lineno for d in n.decorator_list)])): n.lineno for n in found}


@cache
def _names(file: str) -> dict[tuple[int | None, int | None, str], tuple[int, int]]:
    """The line and column of the name in each call, attribute or decorator, by where that expression ends."""
    lines = Path(file).read_bytes().splitlines() if _nodes(file) else []
    found = {}
    for node in _nodes(file):
        named = node.func if isinstance(node, ast.Call) else node
        if isinstance(node, ast.expr) and isinstance(named, ast.Name | ast.Attribute) and named.end_lineno:
            name = named.id if isinstance(named, ast.Name) else named.attr
            before = lines[named.end_lineno - 1][: named.end_col_offset].decode(errors="replace")
            found[node.end_lineno, node.end_col_offset, name] = (
                named.end_lineno,
                len(before) - len(name) + 1,
            )
    return found


def _spelling(name: str, caller: CodeType, instruction: int) -> tuple[int, int] | None:
    _, end_line, _, end_column = next(islice(caller.co_positions(), instruction // 2, None))
    return _names(caller.co_filename).get((end_line, end_column, name))


def _by_site(*traces: dict[str, list[Any]]) -> dict[tuple[str, int, int], set[tuple[str, int]]]:
    """The path and the line of each function that was called from a site."""
    callees: dict[tuple[str, int, int], set[tuple[str, int]]] = {}
    for key, seen in (entry for calls in traces for entry in calls.items()):
        for site in seen:
            callees.setdefault(tuple(site), set()).add((key.split(":")[0], int(key.split(":")[1])))
    return callees


async def _hierarchy(workspace: Any, root: Path, path: str, line: int) -> set[tuple[str, int]]:
    """The class of the method at a line, and its ancestors in the project that declare the method too."""

    def members(path: str, line: int) -> dict[int, str]:
        classes = (n for n in _nodes(str(root / path)) if isinstance(n, ast.ClassDef) and n.lineno == line)
        return {n.lineno: n.name for one in classes for n in one.body if isinstance(n, ast.FunctionDef)}

    classes = (node for node in _nodes(str(root / path)) if isinstance(node, ast.ClassDef))
    owner = next((one for one in classes if any(member.lineno == line for member in one.body)), None)
    if owner is None:
        return {(path, line)}
    target = {"file_path": path, "line": owner.lineno, "symbol_name": owner.name}
    above = await workspace.call("get_type_hierarchy", **target, depth=10, limit=0)
    name = members(path, owner.lineno).get(line)
    bases = ((one.path, one.line) for one in above.results if not os.path.isabs(one.path))
    return {(path, owner.lineno), *(base for base in bases if name in members(*base).values())}


async def judge(root: Path, recorded: Path, functions: int, seed: int, wider: Path | None) -> int:
    import truename

    calls = json.loads(recorded.read_text())
    sample = random.Random(seed).sample(sorted(calls), min(functions, len(calls)))
    more_calls = json.loads(wider.read_text()) if wider else {}
    sums: Counter[str] = Counter()
    callees, all_callees = _by_site(calls), _by_site(calls, more_calls)
    async with truename.open(root) as workspace:
        for key in sorted(sample):
            path, line, name = key.split(":")
            question = {"file_path": path, "line": int(line), "symbol_name": name, "limit": 0}
            ours = await workspace.call("find_references", **question)
            theirs = await workspace.call("find_references", **question, audit="off")
            sites = {tuple(site) for site in calls[key]}
            results, possible, served = (
                {(found.path, found.line, found.column) for found in some}
                for some in (ours.results, ours.possible, theirs.results)
            )
            grep = ["git", "grep", "-hIw", "--untracked", name, "--", "*.py"]
            sums += {
                "sites": len(sites),
                "server": len(sites & served),
                "results": len(sites & results),
                "accounted": len(sites & (results | possible)),
                "possible": ours.possible_total,
                "grep": subprocess.run(grep, cwd=root, capture_output=True).stdout.count(b"\n"),
                f"status {ours.status}": 1,
            }
            first = {(found.path, found.line, found.column) for found in ours.possible[:3]}
            for by, true in (
                ("", sites),
                (", wider", sites | {tuple(site) for site in more_calls.get(key, ())}),
            ):
                sums += {f"doubted{by}": bool(true & possible), f"first{by}": bool(true & first)}
            # A result that only the audit has, at which every traced call went to an unrelated function.
            related = {(found.path, found.line) for found in ours.results}
            for found in ours.results:
                site = (found.path, found.line, found.column)
                if site in callees and site not in served and not found.via and not callees[site] & related:
                    sums["contradicted"] += 1
                    print(f"contradicted: {key} at {':'.join(map(str, site))}: {sorted(callees[site])}")
            for found in ours.results:
                site = (found.path, found.line, found.column)
                if found.via == "duck typing":
                    family = await _hierarchy(workspace, root, path, int(line))
                    reached = [await _hierarchy(workspace, root, *one) for one in all_callees.get(site, ())]
                    is_wrong = bool(reached) and all(map(family.isdisjoint, reached))
                    sums += {"duck": 1, "duck run": bool(reached), "contradicted": is_wrong}
                    sums += {"duck sites": site in sites}
                    if is_wrong:
                        print(f"contradicted: {key} at {':'.join(map(str, site))}, by duck typing")
            if ours.status != "complete":
                print(f"{ours.status}: {key}: {' '.join(note.message for note in ours.notes)}")
            for rank, found in enumerate(ours.possible, 1):
                if (found.path, found.line, found.column) in sites:
                    print(f"possible, {rank} of {len(possible)}: {key} at {found.path}:{found.line}")
            for missed in sorted(sites - results - possible):
                print(f"missed: {key} at {':'.join(map(str, missed))} ({ours.status})")
    total = sums["sites"]
    print(f"{len(sample)} functions, {total} sites seen at run time")
    for label, name in (
        ("the server's list", "server"),
        ("results", "results"),
        ("with possible", "accounted"),
    ):
        print(f"{label}: {sums[name]} ({sums[name] / total:.1%})")
    print(f"results beyond the server's list that the trace contradicts: {sums['contradicted']}")
    print(
        f"results by duck typing: {sums['duck']}, of which {sums['duck run']} were run "
        f"and {sums['duck sites']} count towards recall"
    )
    for by in ("", ", wider") if wider else ("",):
        print(
            f"a true site among the first three{by}: {sums[f'first{by}']} of {sums[f'doubted{by}']} functions"
        )
    share = sums["possible"] / sums["grep"]
    print(f"possible: {sums['possible']} against {sums['grep']} lines of grep ({share:.1%})")
    print({name: number for name, number in sums.items() if name.startswith("status")})
    return int(sums["accounted"] < total or sums["contradicted"] > 0)


def main() -> int:
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("action", choices=("trace", "judge"))
    parser.add_argument("root", type=lambda given: Path(given).resolve())
    parser.add_argument("calls", type=lambda given: Path(given).resolve())
    parser.add_argument("--functions", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--wider", type=Path)
    options = parser.parse_args(sys.argv[1:split])
    if options.action == "judge":
        return asyncio.run(judge(options.root, options.calls, options.functions, options.seed, options.wider))
    trace(options.root, options.calls, sys.argv[split + 1 :])
    return 0


if __name__ == "__main__":
    sys.exit(main())
