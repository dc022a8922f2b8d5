"""Record a Python experiment in an Antelog ledger, and find where a rerun differs."""

__version__ = "0.1.0"
