"""The `truename` command. A running daemon gets the command line as it is, which spares all imports."""

import _socket
import os
import sys

from truename.frontends import terminal
from truename.link import frames
from truename.system import channel, sandbox
from truename.workspace.root import walk_up

_LOCAL = ("mcp", "setup", "agent", "daemon", "install", "trust", "completion")
_NEED_NO_DAEMON = ("-h", "--help", "--version")
# A daemon that is slower to greet is left to the full client, which knows how long a call may take.
_GREETING_SECONDS = 1
_OBJECTS_PER_COLLECTION = 50_000


def main() -> None:
    argv = sys.argv[1:]
    sandbox.adapt()
    try:
        if argv[:1] == ["hook"]:
            from truename.frontends import hook

            sys.exit(hook.main(argv[1:]))
        code = _run(argv)
    except KeyboardInterrupt:
        terminal.show_progress("", None)
        code = 130
    sys.exit(code)


def _run(argv: list[str]) -> int:
    """Run a command through a daemon that listens, or else in this process, and return the exit code."""
    if not argv or argv[0] in _LOCAL or "--no-daemon" in argv or os.environ.get("TRUENAME_NO_DAEMON"):
        return _in_this_process(argv)
    root = ""
    try:
        cwd = os.getcwd()
        root = os.path.realpath(argv[argv.index("--root") + 1]) if "--root" in argv[:-1] else walk_up(cwd)
        connection = channel.connect(frames.address(root), _GREETING_SECONDS)
    except OSError:
        if not root or any(word in _NEED_NO_DAEMON for word in argv) or sandbox.forbids_sockets():
            return _in_this_process(argv)
        from truename.link import standby

        with standby.held(root):
            return _in_this_process(argv)
    code = _through_daemon(connection, root, cwd, argv)
    return _in_this_process(argv) if code is None else code


def _in_this_process(argv: list[str]) -> int:
    import gc

    # Loading the modules makes a great many objects that all stay, so collections would only cost time.
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    from truename.frontends.cli import main as cli

    code = cli.main(argv)
    # This spares the last collection, as the process is about to end.
    gc.freeze()
    return code


def _through_daemon(connection: _socket.socket, root: str, cwd: str, argv: list[str]) -> int | None:
    """Print the daemon's answer and exit. Return None if this process has to do the work."""
    greeted = False
    try:
        connection.sendall(frames.request(root, argv=argv, cwd=cwd, colour=terminal.wants_colour()))
        for kind, *rest in frames.received(connection):
            if kind == "greeting":
                if rest[0]["unwritable"] and sandbox.can_write(rest[0]["unwritable"]):
                    return None
                greeted = True
                connection.settimeout(rest[0]["seconds"] + frames.GRACE_SECONDS)
            elif kind == "progress":
                terminal.show_progress(*rest)
            elif kind == "reply" and rest[0] is not None:
                text, refusal, code = rest[0]
                terminal.show(text, refusal=refusal)
                # All is written, and the interpreter's own way out takes a tenth of a warm command's time.
                os._exit(code)
    except TimeoutError:
        if greeted:
            return _report_frozen(argv)
    except OSError:
        pass
    finally:
        connection.close()
    return None


def _report_frozen(argv: list[str]) -> int:
    """Say that the daemon stopped running during the call, whose time is now spent. Returns the exit code."""
    from truename.errors import ServerError
    from truename.frontends.cli import main as cli

    return cli.show(ServerError("timeout", frames.FROZEN).answer(), "--json" in argv)
