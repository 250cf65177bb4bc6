"""Many clients ask while files change. An answer has to match a state that the disk had during the call."""

from __future__ import annotations

import json
import random
import re
import statistics
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from bench import tree
from bench.channel import Mcp, NoAnswer
from bench.ledger import NAMES, RULES, Ledger, State
from bench.ours import Truename

CALLS = 5000
CLIENTS = 16
CALLS_PER_EDIT = 25
_CALLS_PER_READING = 100
_LONGEST_SECONDS = 180
_FAULTS_KEPT = 50
Json = dict[str, Any]


@dataclass(frozen=True)
class Probe:
    tool: str
    arguments: Json
    read: Callable[[Json], object]
    expect: Callable[[State], object]


def _places(answer: Json) -> list[tuple[str, int]]:
    return sorted((item["path"], item["line"]) for item in answer["results"])


def _functions(answer: Json) -> dict[str, int]:
    return {item["name"]: item["line"] for item in answer["results"]}


def _probes(name: str, path: str) -> list[Probe]:
    def uses(state: State) -> list[tuple[str, int]]:
        return sorted((p, line) for p, module in state.items() for used, line in module.uses if used == name)

    def declaration(state: State) -> list[tuple[str, int]]:
        return [(RULES, state[RULES].functions[name])]

    def errors(state: State) -> list[tuple[str, int]]:
        return sorted((path, line) for line in state[path].errors)

    def parameters(answer: Json) -> set[str]:
        return set(re.findall(r"amount_\d+", json.dumps(answer)))

    named = {"symbol_name": name}
    return [
        Probe("find_references", named | {"include_declaration": False, "limit": 0}, _places, uses),
        Probe("go_to_definition", named, _places, declaration),
        Probe("workspace_symbols", {"query": name, "exact": True}, _places, declaration),
        Probe("hover", named, parameters, lambda state: {state[RULES].parameter}),
        Probe("read_symbol", named, parameters, lambda state: {state[RULES].parameter}),
        Probe("document_symbols", {"file_path": path}, _functions, lambda state: state[path].functions),
        Probe("get_diagnostics", {"file_path": path, "severity": "error"}, _places, errors),
    ]


class _Soak:
    def __init__(self, contestant: Truename) -> None:
        corpus = contestant.corpus
        self._ledger = Ledger(corpus.root, contestant.home, seed=0)
        self._real = [corpus.function(name) for name in corpus.subject.references.split()]
        self._lock = threading.Lock()
        self._drawn = 0
        self.began = time.monotonic()
        self.edits = 0
        self.verdicts = Counter[str]()
        self.milliseconds: list[float] = []
        self.readings: list[dict[str, float]] = []
        self.faults: list[Json] = []

    def client(self, mcp: Mcp) -> None:
        gone = False
        while not gone and (number := self._draw()) is not None:
            probe = self._probe(random.Random(number))
            oldest, began = self._ledger.settled, time.perf_counter()
            try:
                text = mcp.call(probe.tool, **probe.arguments)
            except NoAnswer as silence:
                text, gone = str(silence), True
            self.milliseconds.append((time.perf_counter() - began) * 1000)
            expected = [probe.expect(state) for state in self._ledger.states[oldest:]]
            answer = json.loads(text) if text.startswith("{") else {}
            if answer.get("status") != "complete":
                verdict = "incomplete"
            else:
                verdict = "right" if probe.read(answer) in expected else "wrong"
            with self._lock:
                self.verdicts[verdict] += 1
                if verdict != "right" and self.verdicts[verdict] <= _FAULTS_KEPT:
                    asked = {"call": number, "tool": probe.tool, "arguments": probe.arguments}
                    self.faults.append(
                        asked | {"verdict": verdict, "expected": repr(expected), "answer": text}
                    )

    def _draw(self) -> int | None:
        """The next call's number. Edits and readings fall between calls, while other clients' are running."""
        with self._lock:
            if self._drawn >= CALLS or time.monotonic() - self.began > _LONGEST_SECONDS:
                return None
            self._drawn += 1
            if self._drawn % _CALLS_PER_READING == 0:
                self.readings.append({"calls": self._drawn} | tree.footprint(shared=False))
            if self._drawn % CALLS_PER_EDIT == 0:
                self._ledger.edit()
                self.edits += 1
            return self._drawn

    def _probe(self, chance: random.Random) -> Probe:
        probes = _probes(chance.choice(NAMES), chance.choice(self._ledger.lasting))
        real = chance.choice(self._real)
        arguments = {"symbol_name": real.declaration.name, "include_declaration": False}
        untouched = Probe("find_references", arguments, lambda a: set(_places(a)), lambda _: real.uses)
        return chance.choice([*probes, untouched])


def run(contestant: Truename) -> Json:
    # The stage is left first, so that an interrupted run ends the calls that its threads wait for.
    with ThreadPoolExecutor(CLIENTS) as pool, contestant.stage():
        soak = _Soak(contestant)
        connections = [contestant.connect("--json") for _ in range(CLIENTS)]
        soak.began = time.monotonic()
        list(pool.map(soak.client, connections))
        seconds = time.monotonic() - soak.began
    return {
        "calls": soak.verdicts.total(),
        "wrong": soak.verdicts["wrong"],
        "incomplete": soak.verdicts["incomplete"],
        "edits": soak.edits,
        "seconds": seconds,
        "median_ms": statistics.median(soak.milliseconds),
        "p99_ms": statistics.quantiles(soak.milliseconds, n=100)[-1],
        "readings": soak.readings,
        "faults": soak.faults,
    }
