"""A language server for faults. Each argument switches one on: NAME or NAME=VALUE.

Its language: `def WORD` declares a word, any other mention refers to it, and `BAD` is an error.
A fault of a request applies to hover. With `once=FILE`, only the first process has its faults.
"""

import json
import os
import re
import subprocess
import sys
import threading
import time
from pathlib import Path
from urllib.parse import unquote

FAULTS = dict(argument.partition("=")[::2] for argument in sys.argv[1:])
if "once" in FAULTS:
    if os.path.exists(FAULTS["once"]):
        FAULTS = {}
    else:
        Path(FAULTS["once"]).touch()
OPEN = {}
STATE = {"loaded": "phases" not in FAULTS and "indexing" not in FAULTS, "dropped": 0}
LOCK = threading.Lock()


def write(data):
    with LOCK:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()


def framed(body):
    noise = b"log: still here\n" if "noise" in FAULTS else b""
    return b"%bcontent-length: %d\r\n%bContent-Type: x; charset=utf8\r\n\r\n%b" % (
        noise,
        len(body),
        noise,
        body,
    )


def send(**message):
    write(framed(json.dumps({"jsonrpc": "2.0", **message}).encode()))


def read():
    length = None
    while (line := sys.stdin.buffer.readline()).strip():
        length = int(line.split(b":")[1])
    if length is None:
        if "stubborn" in FAULTS:
            time.sleep(600)
        os._exit(0)
    message = json.loads(sys.stdin.buffer.read(length))
    if "log" in FAULTS:
        with open(FAULTS["log"], "a") as log:
            print(json.dumps(message), file=log)
    return message


def ask(number, method, params):
    send(id=number, method=method, params=params)
    while "method" in (reply := read()) or reply["id"] != number:
        pass
    return reply


def later(seconds, action):
    threading.Timer(seconds, action).start()


def progress(token, kind):
    send(
        method="$/progress",
        params={"token": token, "value": {"kind": kind, "title": "Indexing", "percentage": 40}},
    )


def sites(uri, text, pattern):
    for number, line in enumerate(text.split("\n")):
        for found in re.finditer(pattern, line):
            start, end = ({"line": number, "character": column} for column in found.span())
            yield {"uri": uri, "range": {"start": start, "end": end}}


def word_at(params):
    line = OPEN[params["textDocument"]["uri"]].split("\n")[params["position"]["line"]]
    words = (found for found in re.finditer(r"\w+", line) if found.end() >= params["position"]["character"])
    return next(words)[0]


def search(pattern):
    texts = {
        path.as_uri(): path.read_text()
        for path in Path.cwd().rglob("*.*")
        if path.is_file() and ".git" not in path.parts
    } | OPEN
    return (
        [site for uri, text in texts.items() for site in sites(uri, text, pattern)] if STATE["loaded"] else []
    )


def problems(uri):
    return [{"range": site["range"], "message": "bad"} for site in sites(uri, OPEN[uri], "BAD")]


def publish(uri, found):
    # Spelt otherwise than the client spells it.
    spelt = "file://" + "".join(
        c if c == "/" else "".join(f"%{b:02x}" for b in c.encode()) for c in unquote(uri[7:])
    )
    send(method="textDocument/publishDiagnostics", params={"uri": spelt, "diagnostics": found})


def changed(uri):
    if "debounced" in FAULTS:
        later(0.3, lambda: uri in OPEN and publish(uri, problems(uri)))
    elif "staged" in FAULTS:
        publish(uri, [])
        later(float(FAULTS["staged"]), lambda: publish(uri, problems(uri)))
    elif "push" in FAULTS:
        publish(uri, problems(uri))


def pester(number):
    """Blocks until each of its own requests has the right reply. One has the id of the pending request."""
    entry = {"id": "w", "method": "textDocument/rename"}
    replies = [
        ask(number, "workspace/configuration", {"items": [{"section": "a.b"}, {"section": "none"}, {}]}),
        ask("r", "client/registerCapability", {"registrations": [entry]}),
        ask(0, "client/unregisterCapability", {"unregisterations": [entry]}),
        ask("p", "window/workDoneProgress/create", {"token": 1}),
        ask("e", "workspace/applyEdit", {"edit": {"changes": {}}})["result"]["applied"],
        ask("u", "$/unknown", {})["error"]["code"],
    ]
    return json.dumps([reply["result"] if isinstance(reply, dict) else reply for reply in replies])


def hover(number, params):
    word = word_at(params)
    if word == "slow":
        later(float(FAULTS["slow"]), lambda: send(id=number, result={"contents": word}))
    elif "drop" in FAULTS and STATE["dropped"] < int(FAULTS["drop"]):
        STATE["dropped"] += 1
        send(id=number, error={"code": -32801 - STATE["dropped"] % 2, "message": "content modified"})
    elif "die" in FAULTS:
        print("\x1b[31mpanic: out of cheese\x1b[0m", file=sys.stderr, flush=True)
        write(b'Content-Length: 500\r\n\r\n{"id":' if FAULTS["die"] == "midway" else b"")
        os._exit(7)
    elif "hang" in FAULTS:
        time.sleep(600)
    elif "reply" in FAULTS:
        write(framed(FAULTS["reply"].replace("ID", str(number)).encode()))
    elif "raw" in FAULTS:
        write(FAULTS["raw"].encode())
    elif "pester" in FAULTS:
        send(id=number, result={"contents": pester(number)})
    elif "ignore" not in FAULTS or word != FAULTS["ignore"]:
        if "flood" in FAULTS:
            sys.stderr.write("x" * 5_000_000)
            for _ in range(5000):
                send(method="window/logMessage", params={"type": 4, "message": "y" * 200})
        if "odd" in FAULTS:
            for method in ("$/progress", "textDocument/publishDiagnostics", "window/logMessage", 7):
                for odd in (None, [], {"uri": 1, "token": [], "value": 3}):
                    send(method=method, params=odd)
            send(id=[1], result=1)
            send(id=987654, result=1)
        send(id=number, result={"contents": word})


def answer(method, params):
    if method == "initialize":
        if "boot" in FAULTS:
            time.sleep(float(FAULTS["boot"]))
        offers = ["hover", "references", "definition", "documentSymbol", *["diagnostic"] * ("pull" in FAULTS)]
        return {"capabilities": {"textDocumentSync": 1} | {f"{name}Provider": {} for name in offers}}
    if method == "textDocument/references":
        return (
            json.loads(FAULTS["references"]) if "references" in FAULTS else search(rf"\b{word_at(params)}\b")
        )
    if method == "textDocument/definition":
        return search(rf"(?<=def ){word_at(params)}\b")
    if method == "textDocument/documentSymbol":
        uri = params["textDocument"]["uri"]
        names = re.findall(r"def (\w+)", OPEN[uri])
        places = sites(uri, OPEN[uri], r"(?<=def )\w+")
        return [{"name": name, "kind": 12, "location": at} for name, at in zip(names, places, strict=True)]
    if method == "textDocument/diagnostic":
        time.sleep(float(FAULTS["pull"] or 0))
        if "tried" in OPEN[params["textDocument"]["uri"]] and not os.path.exists(FAULTS["allergic"]):
            Path(FAULTS["allergic"]).touch()
            os._exit(7)
        return {"kind": "full", "items": problems(params["textDocument"]["uri"])}
    if method == "shutdown":
        return time.sleep(600) if "stubborn" in FAULTS else None
    raise LookupError(method)


def hear(method, params):
    if method == "initialized":
        if "phases" in FAULTS or "indexing" in FAULTS:
            progress("one", "begin")
        if "phases" in FAULTS:
            progress("one", "end")
            later(1.5, lambda: progress("two", "begin"))
            later(1.7, lambda: (STATE.update(loaded=True), progress("two", "end")))
        if "deaf" in FAULTS:
            time.sleep(600)
    elif method in ("textDocument/didOpen", "textDocument/didChange"):
        uri = params["textDocument"]["uri"]
        OPEN[uri] = params.get("contentChanges", [params["textDocument"]])[0]["text"]
        changed(uri)
    elif method == "textDocument/didClose":
        del OPEN[params["textDocument"]["uri"]]
        if "push" in FAULTS or "debounced" in FAULTS:
            publish(params["textDocument"]["uri"], [])
    elif method == "exit":
        os._exit(0)


if "pids" in FAULTS:
    child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(600)"])
    Path(FAULTS["pids"] + ".new").write_text(f"{os.getpid()} {child.pid}")
    os.replace(FAULTS["pids"] + ".new", FAULTS["pids"])
if "noise" in FAULTS:
    write(b"Welcome to the scripted server!\n\n\xff\xfe")
while True:
    message = read()
    if "id" not in message:
        hear(message["method"], message.get("params"))
    elif message["method"] == "textDocument/hover":
        hover(message["id"], message["params"])
    else:
        try:
            send(id=message["id"], result=answer(message["method"], message.get("params")))
        except LookupError:
            send(id=message["id"], error={"code": -32601, "message": "unknown"})
