"""Finds the recorder, or starts it, and keeps this process's connections to it."""

import atexit
import contextlib
import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

from .connection import Connection
from .errors import AntelogError, refusal_of

# A recorder that outlives this waits for workers that still hold its pipe.
EXIT_WAIT_SECONDS = 5

_lock = threading.Lock()
_connections: dict[str, Connection] = {}
_recorders: dict[tuple[str | None, str], tuple[subprocess.Popen[bytes], str]] = {}


def command() -> list[str]:
    """The `antelog` that this package came with, or else the one on PATH."""
    beside, node = Path(__file__).resolve().parents[2] / "dist" / "antelog.js", shutil.which("node")
    if node and beside.is_file():
        return [node, str(beside)]
    if installed := shutil.which("antelog"):
        return [installed]
    message = (
        "the recorder is not installed. Install Node.js 26 or later, "
        'then run "npm install -g" with the tarball or the git URL of Antelog'
    )
    raise AntelogError("not-found", message)


def variables_for(ledger: str | os.PathLike[str] | None) -> dict[str, str]:
    """A store's URL may hold a password, so it stays out of the arguments, which other users can read."""
    return {**os.environ, **({"ANTELOG_LEDGER": os.fspath(ledger)} if ledger else {})}


def pipe_for(ledger: str | None) -> str:
    """That of `antelog exec` or a study, or else of a recorder that lives as long as this process."""
    if given := os.environ.get("ANTELOG_PIPE"):
        return given
    key = (ledger or os.environ.get("ANTELOG_LEDGER"), os.getcwd())
    with _lock:
        if key not in _recorders or _recorders[key][0].poll() is not None:
            _recorders[key] = _start(ledger)
        return _recorders[key][1]


def connect(pipe: str) -> Connection:
    with _lock:
        if pipe not in _connections or _connections[pipe].has_failed:
            _connections[pipe] = Connection(pipe)
        return _connections[pipe]


def _start(ledger: str | None) -> tuple[subprocess.Popen[bytes], str]:
    # Ctrl-C must not reach the recorder.
    process = subprocess.Popen(
        [*command(), "pipe", "--json"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        env=variables_for(ledger),
        start_new_session=True,
    )
    assert process.stdout
    first = process.stdout.readline()
    if first.startswith(b'{"pipe"'):
        return process, json.loads(first)["pipe"]
    output = first + process.communicate()[0]
    raise command_failure(process.returncode, output)


def command_failure(status: int, output: bytes) -> AntelogError:
    with contextlib.suppress(ValueError, KeyError):
        return refusal_of(json.loads(output)["error"])
    return AntelogError("closed", f'the recorder ended with status {status}. Does "antelog --version" work?')


@atexit.register
def close() -> None:
    """A run that was never finished still has its events sealed, or the user is told that it has not."""
    for connection in _connections.values():
        connection.close()
    for process, _pipe in _recorders.values():
        with contextlib.suppress(subprocess.TimeoutExpired):
            output, _ = process.communicate(timeout=EXIT_WAIT_SECONDS)
            if process.returncode != 0:
                print(
                    f"antelog: not all was recorded: {command_failure(process.returncode, output)}",
                    file=sys.stderr,
                )
    _connections.clear()
    _recorders.clear()


def _settle() -> None:
    for connection in list(_connections.values()):
        connection.settle()


def _leave_to_parent() -> None:
    global _lock
    _lock = threading.Lock()
    for connection in _connections.values():
        connection.disown()
    for process, _pipe in _recorders.values():
        assert process.stdin
        process.stdin.close()
        # It is no child of this process, which must not wait for it.
        process.returncode = 0
    _connections.clear()
    _recorders.clear()


os.register_at_fork(before=_settle, after_in_child=_leave_to_parent)
