"""Python's adapters, which are lambdas."""

from __future__ import annotations

import re

from truename.languages.semantics.callbacks import Adapter, Callbacks
from truename.languages.semantics.parameters import Parameter
from truename.syntax.dialect import words
from truename.syntax.trail import Trail

_STARS = {"rest": "*", "keywords": "**"}
# A lambda evaluates its defaults anew, and in another scope.
_CONSTANT = re.compile(r"""|None|True|False|\(\)|-?[\d.]+|b?(?:'[^'\n]*'|"[^"\n]*")""")


class PythonCallbacks(Callbacks):
    paths = words("attribute")
    holders = words("argument_list list tuple return_statement")
    pairs = words("keyword_argument pair")
    argument_lists = words("argument_list")
    has_identity = True
    # Others may pickle it, hold it weakly, or read its name and its annotations.
    plain_consumers = re.compile(
        r"map|filter|sorted|sort|min|max|iter|subn?|reduce|groupby|accumulate|(?:take|drop)while|filterfalse"
        r"|starmap|partial|defaultdict|cmp_to_key|Thread|Timer|to_thread|call_soon|call_later|addCleanup"
        r"|append|assertRaises\w*|raises"
    )

    def argument(self, parameter: Parameter) -> str:
        name = parameter.name
        return f"{name}={name}" if parameter.kind == "keyword" else _STARS.get(parameter.kind, "") + name

    def written(self, adapter: Adapter) -> str | None:
        parameters = adapter.parameters
        if adapter.head.startswith("async") or not all(_CONSTANT.fullmatch(p.default) for p in parameters):
            return None
        items = [
            _STARS.get(one.kind, "") + one.name + (f"={one.default}" if one.default else "")
            for one in parameters
        ]
        kinds = [one.kind for one in parameters]
        if "keyword" in kinds and "rest" not in kinds:
            items.insert(kinds.index("keyword"), "*")
        return f"lambda {', '.join(items)}".rstrip() + f": {adapter.call}"

    def _is_handed_on(self, trail: Trail, level: int) -> bool:
        # In a class's body, a function that is passed to `property` or the like has no receiver yet.
        around = trail.above({"function_definition", "class_definition"}, len(trail.nodes))
        return around is None or trail.type(around) == "function_definition"
