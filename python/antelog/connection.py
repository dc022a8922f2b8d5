"""One process's connection to the recorder's pipe."""

import contextlib
import os
import socket
import threading
from typing import Any

from .errors import AntelogError, refusal_of
from .values import decode, parse

LINE_BYTES = 256 * 1024 * 1024
# Room to go on writing while the recorder syncs. The system may grant less.
SEND_BUFFER_BYTES = 4 * 1024 * 1024


class Connection:
    """Each line is handed to the system at once, so a killed script leaves nothing in a buffer of its own."""

    def __init__(self, path: str) -> None:
        self.is_inherited = False
        self._socket = socket.socket(socket.AF_UNIX)
        try:
            self._socket.settimeout(None)
            self._socket.connect(path)
        except OSError as error:
            self._socket.close()
            raise AntelogError(
                "closed", f"the recorder has ended, and nothing more can be recorded: {error}"
            ) from None
        with contextlib.suppress(OSError):
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER_BYTES)
        self._reader = self._socket.makefile("rb")
        self._writing = threading.RLock()
        self._lines = 0
        self._arrival = threading.Condition()
        self._replies: dict[int, Any] = {}
        self._reading_thread: int | None = None
        self._failure: AntelogError | None = None

    def send(self, fields: str, wants_reply: bool = False) -> int:
        """Writes an object's fields as a line, and returns that line's number, which is also its id."""
        if len(fields) > LINE_BYTES - 100:
            raise AntelogError("over-limit", "the call is larger than the 256 MiB that a line may hold")
        with self._writing:
            if self._failure:
                raise self._failure.with_traceback(None)
            number = self._lines = self._lines + 1
            try:
                self._socket.sendall(
                    (f'{{"id":{number},{fields}}}\n' if wants_reply else f"{{{fields}}}\n").encode()
                )
                return number
            except OSError:
                pass
        # The recorder says why before it closes a connection. No reply has the id 0, so this raises.
        raise self._await(0)

    def call(self, fields: str) -> Any:
        if self._reading_thread == threading.get_ident():
            raise AntelogError(
                "busy", "a signal handler cannot wait for the recorder here. Raise from it instead"
            )
        reply = self._await(self.send(fields, wants_reply=True))
        if "error" in reply:
            raise refusal_of(reply["error"])
        return decode(reply["result"], reply.get("blobs"))

    def settle(self) -> None:
        """Waits until the recorder has read every line, so that none of a worker's can overtake them."""
        with contextlib.suppress(AntelogError):
            self.call('"call":"describe"')

    @property
    def has_failed(self) -> bool:
        return self._failure is not None

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._failure = AntelogError("closed", "this process is exiting, and has left its recorder")
        self._socket.close()

    def disown(self) -> None:
        """In a forked child. Its parent goes on using the socket, and may have held a lock at the fork."""
        self.is_inherited = True
        os.close(self._socket.detach())

    def _await(self, number: int) -> Any:
        """Whichever thread comes first reads for all, since replies come in any order."""
        while True:
            with self._arrival:
                while self._reading_thread is not None and number not in self._replies:
                    self._arrival.wait()
                if number in self._replies:
                    return self._replies.pop(number)
                if self._failure:
                    raise self._failure.with_traceback(None)
                self._reading_thread = threading.get_ident()
            try:
                self._read()
            finally:
                with self._arrival:
                    self._reading_thread = None
                    self._arrival.notify_all()

    def _read(self) -> None:
        try:
            line = self._reader.readline()
        except OSError:
            line = b""
        if not line.endswith(b"\n"):
            message = "the recorder has stopped. What was flushed is safe, and later calls may be lost"
            self._failure = AntelogError("closed", message)
            return
        reply = parse(line)
        if "id" in reply:
            self._replies[reply["id"]] = reply
        else:
            self._failure = refusal_of(reply["error"])
