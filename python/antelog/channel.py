"""A run's way to the recorder, from any thread or worker."""

from typing import Any

from .connection import Connection
from .errors import AntelogError
from .recorder import connect
from .surroundings import call_site
from .values import Named, encode, quote

# A longer line might pass one of the recorder's limits, so its answer is awaited.
SURELY_SMALL = 1024 * 1024


def fields_of(**fields: Any) -> str:
    """The fields that are not None, each after a comma."""
    return "".join(f',"{name}":{encode(value, name)}' for name, value in fields.items() if value is not None)


class EventName(Named):
    """The name of a metric's event, to cite as evidence. `str` asks the recorder for it."""

    __slots__ = ("_connection", "_line")

    def __init__(self, connection: Connection, line: int) -> None:
        self._connection = connection
        self._line = line

    def __str__(self) -> str:
        if self._connection.is_inherited:
            raise AntelogError(
                "refused", "this metric was recorded before the fork: hand its str() to the worker"
            )
        return str(self._connection.call(f'"call":"name","line":{self._line}'))

    def __repr__(self) -> str:
        return repr(str(self))

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)


class Channel:
    """Sends one run's calls. Those that are sure to pass are not waited for."""

    def __init__(self, pipe: str, stream: str, is_comparing: bool, is_guest: bool = False) -> None:
        self.stream = stream
        # Only the process that started the run finishes it.
        self.is_guest = is_guest
        self.is_finished = False
        # How many actions the budget is known to allow. Any other call may spend some, and so clears it.
        self.credit: float = 0
        self._pipe = pipe
        self._is_comparing = is_comparing
        self._run = f'"run":{quote(stream)},"call":'
        self._connection = connect(pipe)

    def __reduce__(self) -> tuple[Any, ...]:
        self.connection().settle()
        return Channel, (self._pipe, self.stream, self._is_comparing, True)

    def call(self, name: str, fields: str = "") -> Any:
        self.credit = 0
        return self.connection().call(
            f'{self._run}"{name}"{fields}{call_site() if self._is_comparing else ""}'
        )

    def tell(self, name: str, fields: str) -> EventName | str:
        """A worker always waits: it may exit with no warning, and its parent may finish the run at once."""
        connection = self._connection
        if self.is_guest or connection.is_inherited or self.is_finished or len(fields) > SURELY_SMALL:
            event: str = self.call(name, fields)
            return event
        site = call_site() if self._is_comparing else ""
        return EventName(connection, connection.send(f'{self._run}"{name}"{fields}{site}'))

    def commit(self, fields: str, actions: int) -> None:
        """A simulator's step. It waits only where the budget might refuse it."""
        if self.credit > actions:
            self.credit -= actions
            self.tell("step", fields)
        else:
            self.credit = self.call("step", fields)

    def connection(self) -> Connection:
        if self._connection.is_inherited:
            self.is_guest = True
            self._connection = connect(self._pipe)
        return self._connection
