"""A local channel that only this user can open.

It is a Unix socket in a private folder. Python has none on Windows, so there it is a loopback port, and a
file in the user's own folder holds the port and a secret. A warm command runs this module, which is why
it uses `_socket`: importing `socket` alone costs as much as starting Python.
"""

import _socket
import os
import sys

_USE_PORT = sys.platform == "win32" or bool(os.environ.get("TRUENAME_CHANNEL_PORT"))
_BACKLOG = 256


def folder() -> str:
    """The same for every process of the user: clients strip the variables that name a runtime folder."""
    if sys.platform == "win32":
        path = os.path.join(os.path.expanduser("~"), "AppData", "Local", "truename", "run")
        os.makedirs(path, exist_ok=True)
        return path
    path = f"/tmp/truename-{os.getuid()}"
    if not os.path.lexists(path):
        os.makedirs(path, 0o700, exist_ok=True)
    status = os.lstat(path)
    if status.st_uid != os.getuid() or status.st_mode & 0o170077 != 0o040000:
        raise PermissionError(f"{path} is not a private folder of this user")
    return path


def connect(address: str) -> tuple[_socket.socket, str]:
    """A blocking socket, and the secret to send over it. Raises `OSError` if nobody listens."""
    target: str | tuple[str, int] = address
    secret = ""
    if _USE_PORT:
        with open(address, encoding="ascii") as file:
            port, _, secret = file.read().partition(" ")
        target = ("127.0.0.1", int(port))
    connection = _new_socket()
    try:
        connection.connect(target)
    except OSError:
        connection.close()
        raise
    return connection, secret


def listen(address: str) -> tuple[_socket.socket, str]:
    """Take an address over, in one step. Gives the socket, and the secret that clients must send."""
    listener, draft, secret = _new_socket(), f"{address}.{os.getpid()}", ""
    if os.path.lexists(draft):
        os.unlink(draft)
    listener.bind(("127.0.0.1", 0) if _USE_PORT else draft)
    listener.listen(_BACKLOG)
    if _USE_PORT:
        secret = os.urandom(16).hex()
        with open(draft, "w", encoding="ascii") as file:
            file.write(f"{listener.getsockname()[1]} {secret}")
    os.replace(draft, address)
    return listener, secret


def detached() -> dict[str, int]:
    """Arguments for `subprocess.Popen` that let a child outlive its parent and the terminal."""
    if sys.platform == "win32":
        return {"creationflags": 0x08000000 | 0x00000200}  # No window, and a process group of its own.
    return {"start_new_session": True}


def _new_socket() -> _socket.socket:
    if sys.platform == "win32" or _USE_PORT:
        return _socket.socket(_socket.AF_INET)
    return _socket.socket(_socket.AF_UNIX)
