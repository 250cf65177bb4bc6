"""A generated package inside a real checkout, and a model of every state that it has been in."""

from __future__ import annotations

import random
from dataclasses import dataclass
from pathlib import Path

FOLDER = "ledger"
RULES = f"{FOLDER}/rules.py"
NAMES = tuple(f"ledger_rule_{number}" for number in range(12))
_LASTING = 12
_PASSING = 4


@dataclass(frozen=True)
class Module:
    """A file, and what is true of it, noted down as its lines are written."""

    text: str
    functions: dict[str, int]
    uses: tuple[tuple[str, int], ...] = ()
    errors: frozenset[int] = frozenset()
    parameter: str = ""


State = dict[str, Module]


class Ledger:
    def __init__(self, root: Path, scratch: Path, seed: int) -> None:
        self._root, self._draft = root, scratch / "draft.py"
        self._random = random.Random(seed)
        self.lasting = [f"{FOLDER}/user_{number}.py" for number in range(_LASTING)]
        self._passing = [f"{FOLDER}/guest_{number}.py" for number in range(_PASSING)]
        self.states: list[State] = [{}]
        self.settled = 0
        """The index of the latest state that is certainly on disk. A later one is being written."""
        (root / FOLDER).mkdir()
        self._commit(f"{FOLDER}/__init__.py", Module("", {}))
        self._commit(RULES, self._rules())
        for path in self.lasting:
            self._commit(path, self._user())

    def edit(self) -> None:
        """Change, create or delete one file. Not for two threads at once."""
        path = self._random.choice([*self.lasting, *self._passing * 2, *[RULES] * 4])
        if path in self._passing and path in self.states[-1]:
            self._commit(path, None)
        else:
            self._commit(path, self._rules() if path == RULES else self._user())

    def _commit(self, path: str, module: Module | None) -> None:
        """In one step, so that the disk is always in one of the model's states."""
        state = {other: kept for other, kept in self.states[-1].items() if other != path}
        self.states.append(state | ({path: module} if module else {}))
        if module:
            self._draft.write_text(module.text)
            self._draft.replace(self._root / path)
        else:
            (self._root / path).unlink()
        self.settled = len(self.states) - 1

    def _rules(self) -> Module:
        lines: list[str] = []
        functions, parameter = {}, f"amount_{len(self.states)}"
        for name in self._random.sample(NAMES, len(NAMES)):
            lines += [""] * self._random.randrange(4)
            functions[name] = len(lines) + 1
            lines += [f"def {name}({parameter}: int) -> int:", f"    return {parameter} + 1"]
        return Module("\n".join(lines) + "\n", functions, parameter=parameter)

    def _user(self) -> Module:
        called = self._random.sample(NAMES, 3)
        lines = [f"from {FOLDER}.rules import {name}" for name in called]
        uses = [(name, line) for line, name in enumerate(called, 1)]
        functions, errors = {}, set()
        for number in range(self._random.randrange(1, 6)):
            name, wrong = self._random.choice(called), self._random.random() < 0.2
            lines += [""] * self._random.randrange(1, 4)
            lines.append(f"def step_{len(self.states)}_{number}() -> int:")
            functions[f"step_{len(self.states)}_{number}"] = len(lines)
            lines.append(f"    return {name}({'' if wrong else number})")
            uses.append((name, len(lines)))
            errors |= {len(lines)} if wrong else set()
        return Module("\n".join(lines) + "\n", functions, tuple(uses), frozenset(errors))
