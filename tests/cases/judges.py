"""The judges that a case's script calls: `judges.py JUDGE [SITE... | PROGRAM] -- ARGUMENTS`.

This runs once for each line of a script, so it imports little. A judge that finds a fault exits with it.
"""

import json
import subprocess
import sys

RESET = "git checkout -q . && git clean -fdq"
# The errors with which a careful tool declines an edit. Any other error is a failure.
_REFUSALS = ("refused", "ambiguous", "not_found")


class Fault(Exception):
    pass


def names(sites, arguments):
    answer, listed = _read(arguments)
    if missing := [site for site in sites if site not in listed]:
        raise Fault(f"it does not list {' '.join(missing)}\n{_describe(answer)}")


def omits(sites, arguments):
    answer, listed = _read(arguments)
    if answer["status"] != "complete" or listed.intersection(sites):
        raise Fault(f"it should be complete without {' '.join(sites)}\n{_describe(answer)}")


def doubts(sites, arguments):
    answer, listed = _read(arguments)
    notes = [note["message"] for note in answer.get("notes", [])] if answer["status"] == "partial" else []
    for site in sites:
        path = site.rpartition(":")[0]
        if site not in listed and not any(path in note for note in notes):
            raise Fault(f"it neither lists {site} nor is partial for that file\n{_describe(answer)}")


def clean(_, arguments):
    answer, listed = _read(arguments)
    if listed or answer["status"] != "complete":
        raise Fault(f"it is not clean\n{_describe(answer)}")


def stops(_, arguments):
    # A preview takes a fifth of the time, and the markers show that one with this note is not applied.
    if any(note["code"] == "needs_force" for note in _ask(*arguments).get("notes", [])):
        _run(RESET).check_returncode()
        return
    answer = _edit("git status --porcelain --untracked-files=all && git diff", arguments)
    if answer.get("applied"):
        raise Fault(f"it was applied\n{_describe(answer)}")
    _expect_refusal(answer)


def keeps(given, arguments):
    answer = _edit(given[0], arguments)
    if not answer.get("applied"):
        _expect_refusal(answer)


def does(given, arguments):
    answer = _edit(given[0], arguments)
    if not answer.get("applied"):
        raise Fault(f"it was not applied\n{_describe(answer)}")


JUDGES = {judge.__name__: judge for judge in (names, omits, doubts, clean, stops, keeps, does)}


def _ask(*arguments):
    done = subprocess.run(["truename", *arguments, "--json"], capture_output=True, encoding="utf-8")
    try:
        return json.loads(done.stdout)
    except ValueError:
        raise Fault(f"it gave no answer\n{done.stdout}{done.stderr}") from None


def _read(arguments):
    """Return the whole answer, and each of its results and possible sites as `path:line`."""
    errors_only = ["--severity", "error"] if arguments[0] == "check" else []
    answer = _ask(*arguments, "--limit", "0", *errors_only)
    rows = answer.get("results", []) + answer.get("possible", [])
    return answer, {f"{row['path']}:{row.get('line')}" for row in rows}


def _edit(program, arguments):
    """Try to apply an edit and return the answer, having checked that the program behaves as before."""
    before = _run(program)
    if before.returncode:
        raise Fault(f"`{program}` fails before the edit\n{before.stdout}{before.stderr}")
    answer = _ask(*arguments, "--apply")
    after = _run(program)
    _run(RESET).check_returncode()
    if after.returncode or after.stdout != before.stdout:
        outputs = f"before:\n{before.stdout}after:\n{after.stdout}{after.stderr}"
        raise Fault(f"it changed what `{program}` does\n{outputs}{_describe(answer)}")
    return answer


def _run(program):
    return subprocess.run(
        program, shell=True, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace"
    )


def _expect_refusal(answer):
    if answer.get("error", {}).get("code") not in _REFUSALS:
        raise Fault(f"it was neither applied nor refused\n{_describe(answer)}")


def _describe(answer):
    lines = [f"status: {answer['status']}; {answer.get('summary', '')}"]
    for key in ("results", "possible", "new_errors"):
        for row in answer.get(key, [])[:20]:
            detail = row.get("reason") or row.get("message") or ""
            lines.append(f"{key}: {row.get('path')}:{row.get('line') or row.get('lines')} {detail}")
    remarks = answer.get("notes", []) + ([answer["error"]] if "error" in answer else [])
    lines += [f"{remark['code']}: {remark['message']}" for remark in remarks]
    return "\n".join([*lines, answer.get("diff", "")])


def main(judge, *words):
    split = words.index("--")
    given, arguments = words[:split], words[split + 1 :]
    if bool(given) == (judge in ("clean", "stops")):
        sys.exit(f"{judge}: wrong arguments before `--`; see tests/cases/README.md")
    try:
        JUDGES[judge](given, arguments)
    except Fault as fault:
        sys.exit(f"truename {' '.join(arguments)}: {fault}")


if __name__ == "__main__":
    main(*sys.argv[1:])
