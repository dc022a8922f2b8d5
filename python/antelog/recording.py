"""The run that a script records into."""

import contextlib
import dataclasses
import numbers
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import TracebackType
from typing import Any, Literal, TypeVar, cast

from .channel import Channel, EventName, fields_of
from .errors import AntelogError, Exhausted, error_of, failure_of
from .recorder import connect, pipe_for
from .results import rows
from .surroundings import call_site, loaded
from .values import encode

PROTOCOL = 1
LARGEST_STEP = 2**53

Cost = Mapping[str, int]
Environment = TypeVar("Environment")


@dataclasses.dataclass
class Episode:
    status: Literal["open", "completed", "exhausted", "failed"] = "open"


def run(name: str = "run", /, *, ledger: str | os.PathLike[str] | None = None, **labels: Any) -> "Run":
    """Starts the run `run/<name>`, or in a study, takes up the planned run, whose labels replace these."""
    location = None if ledger is None else os.fspath(ledger)
    wanted = location if location is None or "://" in location else os.path.abspath(location)
    fields = fields_of(protocol=PROTOCOL, name=name, labels=labels or None, ledger=wanted)
    pipe = pipe_for(wanted)
    started = connect(pipe).call(f'"call":"start"{fields}{call_site()}')
    return Run(
        Channel(pipe, started["run"], started["comparing"]),
        labels,
        started.get("plan"),
        started.get("ledger"),
    )


class Run:
    """Values are copied at the call. A refused call raises, records nothing, and leaves the run usable."""

    def __init__(
        self, channel: Channel, labels: dict[str, Any], plan: dict[str, Any] | None, ledger: str | None
    ) -> None:
        self._channel = channel
        self._ledger = ledger
        self._is_planned = plan is not None
        self._allowed_names: set[str] = set()
        known = plan or labels
        self.stream = channel.stream
        self.seeds: list[int] = plan["seeds"] if plan else [labels["seed"]] if "seed" in labels else []
        self.seed: int | None = self.seeds[0] if self.seeds else None
        self.arm: str | None = known.get("arm")
        self.condition: str | None = known.get("condition")
        self.phase: str | None = known.get("phase")
        self.params: dict[str, Any] = known.get("params", {})
        self._is_sealed = bool(plan and plan["sealed"])
        self._describe()

    def __enter__(self) -> "Run":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> bool:
        self._channel.connection()
        if self._channel.is_finished or self._channel.is_guest:
            return False
        is_plain_exit = isinstance(error, SystemExit) and not error.code
        try:
            self.finish(None if is_plain_exit else error)
        except AntelogError as refusal:
            if error is None or is_plain_exit:
                raise
            if refusal is not error:
                print(f"antelog: {self.stream} is left unfinished: {refusal}", file=sys.stderr)
        # To use up the budget is a valid outcome of a planned run.
        return self._is_planned and isinstance(error, Exhausted)

    def act(
        self,
        action: Any,
        perform: Callable[[], Any],
        *,
        state: Any = None,
        reserve: Cost | None = None,
        cost: Callable[[Any], Cost] | None = None,
    ) -> Any:
        """Calls `perform` once the commit is sealed, and returns its reply as recorded or played back."""
        return self._ask("act", fields_of(action=action, state=state, reserve=reserve), perform, cost)

    def probe(
        self,
        action: Any,
        perform: Callable[[], Any],
        *,
        state: Any = None,
        reserve: Cost | None = None,
        cost: Callable[[Any], Cost] | None = None,
    ) -> Any:
        """The same for a paid measurement."""
        return self._ask("probe", fields_of(action=action, state=state, reserve=reserve), perform, cost)

    def metric(self, values: Mapping[str, Any], step: float | None = None) -> EventName | str:
        """Returns the event's name, to cite as evidence."""
        fields = f',"values":{encode(values, "values")}'
        if type(values) is dict and (not self._is_planned or values.keys() <= self._allowed_names):
            if step is None:
                return self._channel.tell("metric", fields)
            if type(step) is int and -LARGEST_STEP < step < LARGEST_STEP:
                return self._channel.tell("metric", f'{fields},"step":{step}')
            if (
                isinstance(step, numbers.Real)
                and -LARGEST_STEP < step < LARGEST_STEP
                and type(step) is not bool
            ):
                return self._channel.tell("metric", fields + fields_of(step=step))
        # The recorder might refuse this one.
        name = str(self._channel.call("metric", fields + fields_of(step=step)))
        if self._is_planned and isinstance(values, Mapping):
            self._allowed_names.update(values)
        return name

    def charge(self, cost: Cost) -> None:
        """Charges computation, such as `{"gradient_steps": 64}`."""
        self._channel.call("charge", fields_of(cost=cost))

    def output(self, name: str, value: Any) -> str:
        """A named result. `bytes` are kept as a blob beside the log."""
        return str(self._channel.call("output", fields_of(name=name, value=value)))

    def candidate(self, value: Any, *, parents: Sequence[str] = (), lineage: str | None = None) -> str:
        """Returns the candidate's id. A lineage's first, if it has no parents, is its first incumbent."""
        return str(self._channel.call("candidate", fields_of(value=value, parents=parents, lineage=lineage)))

    def promote(self, candidate: str, *, evidence: Any = None, reason: str | None = None) -> None:
        self._channel.call("promote", fields_of(candidate=candidate, evidence=evidence, reason=reason))

    def reject(self, candidate: str, *, evidence: Any = None, reason: str | None = None) -> None:
        self._channel.call("reject", fields_of(candidate=candidate, evidence=evidence, reason=reason))

    def rollback(self, to: str, *, reason: str | None = None) -> None:
        self._channel.call("rollback", fields_of(to=to, reason=reason))

    def judge(self, candidate: str, evidence: Sequence[EventName | str]) -> bool:
        """Applies the plan's gate to the cited metrics, and records the decision. True for a promotion."""
        return bool(
            self._channel.call("judge", fields_of(candidate=candidate, evidence=evidence))["promoted"]
        )

    def input(self, name: str) -> Any:
        """The output `name` of the one run that the plan gives this run."""
        return self._channel.call("input", fields_of(name=name))

    def inputs(self, name: str) -> list[Any]:
        return list(self._channel.call("inputs", fields_of(name=name)))

    def file(self, name: str) -> bytes:
        """The frozen bytes of one of the plan's `files`."""
        return bytes(self._channel.call("file", fields_of(name=name)))

    def remaining(self, unit: str = "actions") -> float:
        """How much of `unit` the budget and the episode's cap still allow, which may be infinite."""
        return cast(float, self._channel.call("remaining", fields_of(unit=unit)))

    @contextlib.contextmanager
    def episode(self, *, cap: Cost | None = None, **labels: str | float | bool) -> Iterator[Episode]:
        """A labelled episode. Going past `cap` leaves the block, and the run goes on."""
        self._channel.call("episode.start", fields_of(labels=labels, cap=cap))
        episode = Episode()
        try:
            yield episode
        except Exception as error:
            ended = self._channel.call("episode.finish", fields_of(error=failure_of(error)))
            episode.status = ended["status"]
            if ended.get("raise"):
                raise
        else:
            episode.status = self._channel.call("episode.finish")["status"]

    def wrap(
        self,
        env: Environment,
        *,
        sealed: bool = False,
        frames: Literal["digest", "keep"] = "digest",
        info: Sequence[str] = (),
    ) -> Environment:
        """Records a Gymnasium environment, single or vector. `info` names the keys of `info` to record.

        With `sealed`, each step waits until its commit is durable, and a replay never repeats it.
        """
        from .wrappers import wrap

        return cast(Environment, wrap(self, env, sealed or self._is_sealed, frames, info))

    def metrics(self) -> list[dict[str, Any]]:
        """One row for each value recorded so far, as `pandas.DataFrame` takes them."""
        if self._is_planned:
            raise AntelogError(
                "refused", "a planned run may not read its ledger. Call antelog.rows afterwards"
            )
        # In a replay the ledger also holds what is still to come.
        count = self._channel.call("flush")
        found = rows("metrics", self.stream, ledger=self._ledger)
        return [
            row for row in found if row["run"] == self.stream and int(row["event"].rpartition("@")[2]) < count
        ]

    def flush(self) -> None:
        """Returns once everything recorded so far is sealed and durable."""
        self._channel.call("flush")

    def finish(self, error: BaseException | None = None) -> None:
        """Returns once the run is durable. With an `error`, it is recorded as failed."""
        self._describe()
        stopped = isinstance(error, KeyboardInterrupt) or None
        self._channel.call("finish", fields_of(error=error and failure_of(error), stopped=stopped))
        self._channel.is_finished = True

    def _describe(self) -> None:
        self._channel.connection().call(f'"call":"describe"{fields_of(**loaded())}')

    def _ask(
        self, call: str, fields: str, perform: Callable[[], Any], cost: Callable[[Any], Cost] | None
    ) -> Any:
        if not callable(perform):
            raise AntelogError("bad-input", f"expected a function, as in run.{call}(action, lambda: …)")
        outcome = self._channel.call(call, fields)
        if "of" in outcome:
            of = fields_of(of=outcome["of"])
            try:
                reply = perform()
                answer = fields_of(consequence=reply, cost=cost and cost(reply))
            except Exception as error:
                self._channel.call("receipt", of + fields_of(error=failure_of(error)))
                raise
            outcome = self._channel.call("receipt", of + answer)
        if "error" in outcome:
            raise error_of(outcome["error"])
        return outcome["consequence"]
