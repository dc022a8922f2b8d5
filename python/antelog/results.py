"""A ledger's results as rows."""

import os
import subprocess
from typing import Any, Literal

from .recorder import command, command_failure, variables_for
from .values import decode, parse

# What JSON cannot hold stands as text in a column of numbers.
SPECIAL_NUMBERS = ("NaN", "Infinity", "-Infinity")


def rows(
    kind: Literal["metrics", "runs", "episodes", "events"] = "metrics",
    of: str | None = None,
    *,
    ledger: str | os.PathLike[str] | None = None,
) -> list[dict[str, Any]]:
    """The rows of `antelog export`, as `pandas.DataFrame` takes them. `of` is a study, a run or a pattern."""
    args = [*command(), "export", "--json", "--", kind, *([] if of is None else [of])]
    done = subprocess.run(args, stdin=subprocess.DEVNULL, capture_output=True, env=variables_for(ledger))
    if done.returncode != 0:
        raise command_failure(done.returncode, done.stdout)
    found: list[dict[str, Any]] = parse(b"[" + b",".join(done.stdout.splitlines()) + b"]")
    for row in found:
        if kind == "events":
            row["data"] = decode(row["data"])
        elif kind == "metrics":
            if (exact := row.pop("json")) is not None:
                row["value"] = decode(parse(exact))
        else:
            row.update({name: float(cell) for name, cell in row.items() if cell in SPECIAL_NUMBERS})
    return found
