#!/usr/bin/env python3
"""Install what the tests need into the checkout, and run them.

    python scripts/test.py [--install-only] [PYTEST_ARGUMENTS...]

Python 3.11 is all that it needs. The servers and clients of other ecosystems are installed where their
toolchains are present, and their tests are skipped elsewhere. With CI set, whatever is missing fails.
"""

from __future__ import annotations

import os
import subprocess
import sys
import venv
from pathlib import Path

TOP = Path(__file__).resolve().parent.parent
ENVIRONMENT = TOP / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install() -> bool:
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--editable", ".[dev]"], cwd=TOP):
        return False
    # The tests start hundreds of processes, and each would compile the source if it may not write bytecode.
    subprocess.call([PYTHON, "-m", "compileall", "-q", "src"], cwd=TOP)
    prefix = os.environ.get("TRUENAME_TEST_SERVERS") or TOP / ".servers"
    scripts = ("install_servers.py", "install_clients.py")
    running = [subprocess.Popen([PYTHON, TOP / "scripts" / script, prefix]) for script in scripts]
    failures = [process.wait() for process in running]
    if any(failures) and not os.environ.get("CI"):
        print("Some servers or clients could not be installed; their tests will be skipped.", flush=True)
    return not (any(failures) and os.environ.get("CI"))


def main(arguments: list[str]) -> int:
    if not install():
        return 1
    if arguments == ["--install-only"]:
        return 0
    # One more than there are processors, as many tests wait for a server that holds back its errors.
    workers = str(min(4, (os.cpu_count() or 1) + 1))
    return subprocess.call(
        [PYTHON, "-m", "pytest", "-n", workers, "--dist", "worksteal", *arguments], cwd=TOP
    )


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
