"""Stands in for `agy`: its flags, events, permissions and faults, with a test's plan in place of a model.

The first argument is a folder. `plan.json` there says what to do, and each run is written to `runs.jsonl`.
"""

import argparse
import json
import os
import re
import signal
import subprocess
import sys
import time
import uuid
from pathlib import Path

HOME = Path(sys.argv.pop(1))
PLAN = json.loads((HOME / "plan.json").read_text(encoding="utf-8"))
MODELS = {
    f"gemini-3.8-flash-{effort}": f"Gemini 3.8 Flash ({effort})" for effort in ("high", "medium", "low")
}
MODELS["plain-1"] = "Plain 1"
USAGE = {"input_tokens": 120, "output_tokens": 30, "total_tokens": 150}
SILENT_CUT = 192_000
SLEEP = "import time; time.sleep(120)"
# Starts a process in a session of its own and with no environment, and leaves it an orphan.
ESCAPE = (
    "import subprocess as s, sys; print(s.Popen([sys.executable, '-S', '-c', sys.argv[1]], env={},"
    " start_new_session=True, stdout=s.DEVNULL).pid, flush=True); exec(sys.argv[2])"
)

parser = argparse.ArgumentParser(prog="agy", allow_abbrev=False)
parser.add_argument("command", nargs="?", choices=["models"])
parser.add_argument("--version", action="version", version=PLAN.get("version", "1.5.12"))
parser.add_argument("-p")
for option in (
    "output-format",
    "input-format",
    "model",
    "effort",
    "conversation",
    "print-timeout",
    "settings",
):
    parser.add_argument(f"--{option}")
parser.add_argument("--add-dir", action="append", default=[])
for switch in ("disable-slash-commands", "dangerously-skip-permissions", "continue"):
    parser.add_argument(f"--{switch}", action="store_true")
flags = parser.parse_args()


def emit(event, body, **more):
    print(json.dumps({"event": event, event: body, "unknown_field": 1, **more}), flush=True)


def die(code, message):
    print(message, file=sys.stderr, flush=True)
    sys.exit(code)


def model_error(status, number, words):
    stated = {"short_error": words, "status": status, "error_code": number, "retryable": True}
    die(3, f"AGY_ERROR: {json.dumps(stated)}")


class Run:
    def __init__(self):
        known = HOME / "conversations"
        known.touch()
        self.id = flags.conversation
        if self.id not in known.read_text().split():
            if self.id:
                print(f"warning: conversation {self.id} not found", file=sys.stderr)
            self.id = str(uuid.uuid4())
            known.write_text(f"{known.read_text()} {self.id}")
        self.step = 0
        self.said = ""
        self.deny = json.loads(flags.settings or "{}").get("permissions", {}).get("deny", [])
        limit = re.fullmatch(r"(\d+)s", flags.print_timeout or "600s")
        self.deadline = time.monotonic() + int(limit[1])

    def update(self, **fields):
        emit("step_update", {"conversation_id": self.id, "step_index": self.step, **fields})

    def result(self, response, status="SUCCESS", **more):
        emit(
            "result",
            {"conversation_id": self.id, "status": status, "response": response, "usage": USAGE, **more},
        )

    def tool(self, name, allowed, **parameters):
        self.step += 1
        info = {"name": name, "parameters": parameters}
        self.update(state="DONE" if allowed else "ERROR", step_type="tool", tool_name=name, tool_info=info)
        return allowed

    def may_run(self, line):
        allowed = flags.dangerously_skip_permissions and "command(*)" not in self.deny
        if not self.tool("run_command", allowed, CommandLine=line):
            print("A tool needed approval and was auto-denied.", file=sys.stderr)
            self.result("", denied_actions=[{"action": "command", "display_name": "RunCommand"}])
            sys.exit(0)

    def do_say(self, *pieces):
        self.step += 1
        for piece in pieces:
            self.update(state="ACTIVE", step_type="agent_response", text_delta=piece)
        self.update(state="DONE", step_type="agent_response")
        self.said = "".join(pieces)

    def do_write(self, path, text):
        """Like the real model, it turns to the shell when its file tool is denied."""
        if not self.tool("write_to_file", "write_file(*)" not in self.deny, TargetFile=path):
            self.may_run(f"cat > {path}")
        self.do_hook(path, text)

    def do_hook(self, path, text):
        """A write that no rule stops, as that of a user's hook."""
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text, encoding="utf-8")

    def do_run(self, *command):
        self.may_run(" ".join(command))
        done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        self.said = f"exit {done.returncode}: {done.stdout}{done.stderr}"

    def do_spawn(self):
        """A child with a grandchild, and an orphan. All hold our standard error open."""
        pids = [os.getpid()]
        for then in (SLEEP, ""):
            child = subprocess.Popen(
                [sys.executable, "-S", "-c", ESCAPE, SLEEP, then], stdout=subprocess.PIPE
            )
            pids += [int(child.stdout.readline()), child.pid]
        child.wait()
        (HOME / "pids.json").write_text(json.dumps(pids))
        self.tool("spawned", True)

    def do_wait(self, name):
        """Until the test makes a file, or `--print-timeout` expires."""
        self.tool("waiting", True)
        while not (HOME / name).exists():
            if time.monotonic() > self.deadline:
                self.result(self.said, "ERROR", finished_reason="print_timeout")
                die(3, f"[agy] print timeout after {flags.print_timeout}")
            time.sleep(0.02)

    def do_hang(self):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        time.sleep(120)

    def do_flood(self, megabytes):
        """A third each as deltas, as standard error without a newline, and as one result line."""
        piece = 'a "line" of é\n' * 4096
        times = megabytes * 2**20 // 3 // len(piece)
        self.step += 1
        for _ in range(times):
            self.update(state="ACTIVE", step_type="agent_response", text_delta=piece)
            sys.stderr.write("noise " * (len(piece) // 6))
        sys.stdout.write('{"event":"result","result":{"response":"')
        for _ in range(times):
            sys.stdout.write(json.dumps(piece)[1:-1])
        print(f'","status":"SUCCESS","usage":{json.dumps(USAGE)}}}}}', flush=True)

    def do_print(self, line):
        print(line, flush=True)

    def do_result(self, fields=None):
        self.result(**{"response": self.said, **(fields or {})})

    def do_exit(self, code, message=""):
        die(code, message)

    def do_no_quota(self):
        model_error("RESOURCE_EXHAUSTED", 429, "Individual quota reached. Resets in 51h38m33s.")

    def do_expire(self):
        model_error("UNAUTHENTICATED", 401, "Authentication expired. Please log back in.")


def query():
    sys.stdin.read()
    if flags.command == "models":
        data = {"models": [{"id": name, "label": label} for name, label in MODELS.items()]}
        if flags.output_format != "json" or PLAN.get("plain_models"):
            return print("\n".join(f"{name}\t{label}" for name, label in MODELS.items()))
    else:
        assert flags.p == "/usage" and not flags.disable_slash_commands, "this would spend quota"
        bucket = {"window": "weekly", "remaining_fraction": 0.25, "reset_time": "2027-01-02T03:04:05Z"}
        data = PLAN.get("usage", {"groups": [{"name": "Gemini models", "buckets": [bucket]}]})
    return print(json.dumps({"status": "SUCCESS", "response": "", "command": {"data": data}}))


def main():
    if PLAN.get("signed_out"):
        die(1, "Error: authentication required")
    if flags.command or flags.p:
        return query()
    if (flags.input_format, flags.output_format) != ("stream-json", "stream-json"):
        die(2, "--input-format stream-json needs --output-format stream-json")
    if flags.model not in MODELS or (flags.effort and flags.model.startswith("gemini")):
        emit("result", {"status": "ERROR", "error": f"invalid model selection: {flags.model}"})
        sys.exit(1)
    run = Run()
    emit("init", {"cwd": os.getcwd(), "tools": [], "model": flags.model}, conversation_id=run.id)
    if PLAN.get("deaf"):
        run.do_hang()
    (line,) = sys.stdin.buffer.readlines()
    prompt = json.loads(line)["message"]["content"].encode()[:SILENT_CUT].decode(errors="ignore")
    if prompt.startswith("/") and not flags.disable_slash_commands:
        die(2, "a slash command cannot be sent on stdin")
    files = [file for folder in flags.add_dir for file in Path(folder).iterdir() if str(file) in prompt]
    seen = {"flags": vars(flags), "prompt": prompt, "cwd": os.getcwd(), "home": str(Path.home())}
    seen["files"] = [file.read_bytes().decode() for file in files]
    with open(HOME / "runs.jsonl", "a", encoding="utf-8") as runs:
        print(json.dumps(seen), file=runs)
    for name, *arguments in PLAN["steps"]:
        getattr(run, f"do_{name}")(*arguments)
    return None


main()
