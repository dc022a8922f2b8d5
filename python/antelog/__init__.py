"""Record a Python experiment in an Antelog ledger, and find where a rerun differs."""

from .channel import EventName
from .errors import AntelogError, Exhausted
from .recording import Episode, Run, run
from .results import rows
from .values import Digest, RecordedDigest

__all__ = [
    "AntelogError",
    "Digest",
    "Episode",
    "EventName",
    "Exhausted",
    "RecordedDigest",
    "Run",
    "rows",
    "run",
]
__version__ = "0.1.0"
