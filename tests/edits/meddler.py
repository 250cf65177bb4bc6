"""A real ty behind a go-between that gives wrong answers: `meddler.py SCRIPT.json`.

The script is read anew for each request. `replies` maps methods to results, and `apply` is an edit that
the client is asked to apply before every answer. The client's verdicts go to SCRIPT.json.verdicts.
"""

import json
import subprocess
import sys
import threading
from pathlib import Path

from ty.__main__ import find_ty_bin

script_path = Path(sys.argv[1])
real = subprocess.Popen([find_ty_bin(), "server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
writing = threading.Lock()


def messages(stream):
    while header := stream.readline():
        while stream.readline().strip():
            pass
        yield json.loads(stream.read(int(header.split(b":")[1])))


def send(stream, message):
    body = json.dumps({"jsonrpc": "2.0"} | message).encode()
    with writing:
        stream.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        stream.flush()


def relay():
    for message in messages(real.stdout):
        if isinstance(message.get("result"), dict) and "capabilities" in message["result"]:
            message["result"]["capabilities"]["documentFormattingProvider"] = True
        send(sys.stdout.buffer, message)


threading.Thread(target=relay, daemon=True).start()
for number, message in enumerate(messages(sys.stdin.buffer)):
    script, method = json.loads(script_path.read_text()), message.get("method")
    if method is None and str(message["id"]).startswith("meddle"):
        with open(f"{script_path}.verdicts", "a") as verdicts:
            print(message["result"]["applied"], file=verdicts)
        continue
    if "apply" in script and "id" in message and method not in (None, "initialize", "shutdown"):
        request = {
            "id": f"meddle{number}",
            "method": "workspace/applyEdit",
            "params": {"edit": script["apply"]},
        }
        send(sys.stdout.buffer, request)
    if method in script["replies"]:
        send(sys.stdout.buffer, {"id": message["id"], "result": script["replies"][method]})
    else:
        send(real.stdin, message)
real.kill()
