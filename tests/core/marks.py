"""Projects in which a comment says what a line must be: `# hit`, `# via X` or `# possible X`."""

import re
import textwrap

MARK = re.compile(r"(?:#|//) (hit|via .*|possible .*)$")


async def check(project, files, symbol, ws=None, **options):
    """Every marked line is in the answer as marked, and no other line is."""
    expected = {}
    for path, text in files.items():
        for number, line in enumerate(textwrap.dedent(text.removeprefix("\n")).split("\n"), 1):
            if found := MARK.search(line):
                expected[f"{path}:{number}"] = found[1]
    ws = ws or await project.write(files).open()
    answer = await ws.find_references(symbol_name=symbol, limit=0, **options)
    actual = {f"{r.path}:{r.line}": f"possible {r.reason}" for r in answer.possible}
    actual |= {f"{r.path}:{r.line}": f"via {r.via}" if r.via else "hit" for r in answer.results}
    assert (answer.status, answer.error) == ("complete", None), answer.notes
    assert actual == expected, sorted(actual.items() ^ expected.items())
    return answer
