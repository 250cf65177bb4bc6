"""A language server that finds an error on each line with `BAD`, and reports it in one of several ways.

late: an empty list first, the errors 3 s later. pull: only when asked. mute: never. lossy: only
after a change. held: when asked, but not for a text with `HOLD` until the file `release` exists; it makes
the file `holding` meanwhile. dropping: as they come, but it ignores a file's first text with `DROP`; a
line with `USE` is an error too once it has taken in a text with `GONE`.
"""

import json
import sys
import threading
import time
from pathlib import Path

WAY, SIGNALS = sys.argv[1], Path(sys.argv[2])
texts, dropped = {}, set()
writing = threading.Lock()


def send(**message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    with writing:
        sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        sys.stdout.buffer.flush()


def found(text):
    words = ["BAD", "USE"] if any("GONE" in other for other in texts.values()) else ["BAD"]
    lines = [n for n, line in enumerate(text.split("\n")) if any(word in line for word in words)]
    places = [{"line": n, "character": 0} for n in lines]
    return [{"range": {"start": place, "end": place}, "message": "bad"} for place in places]


def publish(uri, diagnostics):
    send(method="textDocument/publishDiagnostics", params={"uri": uri, "diagnostics": diagnostics})


def answer_pull(number, text):
    if WAY == "held" and "HOLD" in text:
        (SIGNALS / "holding").touch()
        while not (SIGNALS / "release").exists():
            time.sleep(0.01)
    send(id=number, result={"kind": "full", "items": found(text)})


while header := sys.stdin.buffer.readline():
    while sys.stdin.buffer.readline().strip():
        pass
    message = json.loads(sys.stdin.buffer.read(int(header.split(b":")[1])))
    method, params = message.get("method"), message.get("params") or {}
    uri = params.get("textDocument", {}).get("uri")
    if method == "initialize":
        pulls = {"diagnosticProvider": {}} if WAY in ("pull", "held") else {}
        send(id=message["id"], result={"capabilities": {"textDocumentSync": 1, **pulls}})
    elif WAY == "dropping" and "DROP" in str(params) and uri not in dropped:
        dropped.add(uri)
    elif method in ("textDocument/didOpen", "textDocument/didChange"):
        texts[uri] = params.get("contentChanges", [params["textDocument"]])[-1]["text"]
        if WAY == "dropping" or (WAY == "lossy" and "contentChanges" in params):
            publish(uri, found(texts[uri]))
        if WAY == "late":
            publish(uri, [])
            threading.Timer(3, publish, (uri, found(texts[uri]))).start()
    elif method == "textDocument/diagnostic":
        threading.Thread(target=answer_pull, args=(message["id"], texts[uri]), daemon=True).start()
    elif method == "exit":
        break
    elif method and "id" in message:
        send(id=message["id"], result=None)
