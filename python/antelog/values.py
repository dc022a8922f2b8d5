"""Python values as the protocol's JSON, and back. The canonical form and every hash are the recorder's."""

import dataclasses
import enum
import importlib
import json
import math
import os
import sys
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable, Mapping
from typing import Any

from .errors import AntelogError

# The recorder's limit. It is also how a cycle is found.
NESTING = 64
ARRAY_TYPES = {
    f"{kind}{size}": f"{name}{8 * size}"
    for kind, name in (("i", "int"), ("u", "uint"))
    for size in (1, 2, 4, 8)
}
ARRAY_TYPES |= {"f4": "float32", "f8": "float64"}

quote: Callable[[str], str] = json.encoder.encode_basestring_ascii


@dataclasses.dataclass(frozen=True)
class Digest:
    """A large value of which only the hash is kept, so that only a replay can check it."""

    value: Any


@dataclasses.dataclass(frozen=True)
class RecordedDigest:
    """What comes back from the ledger in place of a `Digest`."""

    hash: str


class Named:
    """Something that is recorded as its `str`."""

    __slots__ = ()


class _Unrecordable(Exception):
    """Gathers its path while the stack unwinds, so that success pays nothing for it."""

    def __init__(self, cause: str) -> None:
        self.cause = cause
        self.path: list[str | int] = []
        self.holders: list[int] = []

    def within(self, holder: object, key: str | int) -> "_Unrecordable":
        self.path.insert(0, key)
        self.holders.insert(0, id(holder))
        return self


class _TooDeep(_Unrecordable):
    pass


def encode(value: Any, field: str) -> str:
    """Raises an error that names the place, from `field` on, of whatever cannot be recorded."""
    try:
        return _encode(value, 1)
    except _Unrecordable as error:
        path, cause, code = error.path, error.cause, "bad-value"
        if isinstance(error, _TooDeep):
            repeats = [at for at, holder in enumerate(error.holders) if holder in error.holders[:at]]
            code = "bad-value" if repeats else "over-limit"
            if repeats:
                path, cause = path[: repeats[0]], "refers back to an object that holds it (a cycle)"
        place = field + "".join(
            f".{key}" if str(key).isidentifier() else f"[{json.dumps(key)}]" for key in path
        )
        raise AntelogError(code, f"{place} {cause}", place) from None


def _encode(value: Any, depth: int) -> str:
    kind = type(value)
    if kind is float:
        return repr(value) if value and math.isfinite(value) else _encode_special(value)
    if kind is int:
        return repr(value)
    if kind is str:
        return quote(value) if value.isascii() else _encode_text(value)
    if kind is bool:
        return "true" if value else "false"
    if value is None:
        return "null"
    if depth >= NESTING:
        raise _TooDeep(f"is nested more than {NESTING} levels deep")
    if kind is dict:
        return _encode_fields(value, value, depth)
    if kind is list or kind is tuple:
        return _encode_list(value, value, depth)
    return _encode_other(value, depth)


def _encode_special(value: float) -> str:
    if value == 0:
        return '{"$num":"-0"}' if math.copysign(1, value) < 0 else "0"
    return f'{{"$num":"{json.dumps(value)}"}}'


def _encode_text(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise _Unrecordable("holds a lone surrogate, which is not valid Unicode") from None
    return quote(text)


def _encode_list(items: Any, holder: object, depth: int) -> str:
    parts = []
    try:
        for item in items:
            parts.append(_encode(item, depth + 1))
    except _Unrecordable as error:
        raise error.within(holder, len(parts)) from None
    return f"[{','.join(parts)}]"


def _encode_fields(fields: Mapping[Any, Any], holder: object, depth: int) -> str:
    parts = []
    for key, field in fields.items():
        if type(key) is str and key.isascii() and key[:1] != "$":
            label = quote(key)
        else:
            label = _encode_key(key, fields)
        try:
            parts.append(f"{label}:{_encode(field, depth + 1)}")
        except _Unrecordable as error:
            raise error.within(holder, json.loads(label).removeprefix("$")) from None
    return f"{{{','.join(parts)}}}"


def _encode_key(key: Any, fields: Mapping[Any, Any]) -> str:
    if isinstance(key, str):
        return _encode_text("$" + key if key.startswith("$") else key)
    if isinstance(key, bool) or not hasattr(key, "__index__"):
        raise _Unrecordable(f"has a {type(key).__name__} as a key: use text or whole numbers")
    if str(int(key)) in fields:
        raise _Unrecordable(f"has the key {int(key)} both as a number and as text")
    return f'"{int(key)}"'


def _encode_other(value: Any, depth: int) -> str:
    numpy = sys.modules.get("numpy")
    if numpy and type(value) is numpy.ndarray:
        return _encode_array(value, depth)
    if numpy and isinstance(value, numpy.generic) and value.dtype.kind in "biufU":
        return _encode(float(value) if value.dtype.kind == "f" else value.item(), depth)
    if isinstance(value, Digest):
        return f'{{"$digestOf":{_encode(value.value, depth + 1)}}}'
    if isinstance(value, RecordedDigest):
        return f'{{"$digest":{quote(value.hash)}}}'
    if isinstance(value, bytes | bytearray | memoryview):
        return f'{{"$bytes":"{b2a_base64(bytes(value), newline=False).decode()}"}}'
    if isinstance(value, enum.Enum):
        return _encode(value.value, depth)
    if isinstance(value, os.PathLike):
        return _encode_text(os.fsdecode(value))
    if isinstance(value, Named | str):
        return _encode_text(str(value))
    if isinstance(value, int | float):
        return _encode(int(value) if isinstance(value, int) else float(value), depth)
    if isinstance(value, Mapping):
        return _encode_fields(value, value, depth)
    if isinstance(value, list | tuple | range):
        return _encode_list(value, value, depth)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return _encode_fields(fields, value, depth)
    if numpy and isinstance(value, numpy.ma.MaskedArray):
        return _encode(value.tolist(), depth)
    if hasattr(type(value), "to_dict") and hasattr(type(value), "index"):
        raise _Unrecordable(f"is a {type(value).__name__}, whose labels would be lost: call its to_dict()")
    if numpy and hasattr(type(value), "__array__") and not isinstance(value, numpy.generic):
        # A tensor that tracks gradients, or lies on another device, gives no array as it is.
        plain = value.detach().cpu() if hasattr(type(value), "detach") else value
        return _encode_array(numpy.asarray(plain), depth)
    raise _Unrecordable(
        f"is a {type(value).__name__}, which cannot be recorded: turn it into a list or a dict"
    )


def _encode_array(array: Any, depth: int) -> str:
    little_endian, element = array.dtype.str[0] != ">", array.dtype.str[1:]
    if array.ndim == 0:
        return _encode(array[()], depth + 1)
    if element == "f2":
        return _encode_array(array.astype("<f4"), depth)
    if element not in ARRAY_TYPES:
        if array.dtype.kind in "bUOT":
            return _encode_list(array.tolist(), array, depth)
        raise _Unrecordable(f"is an array of {array.dtype}, which cannot be recorded")
    data = b2a_base64((array if little_endian else array.byteswap()).tobytes(), newline=False).decode()
    return f'{{"$array":{{"data":"{data}","shape":{list(array.shape)},"type":"{ARRAY_TYPES[element]}"}}}}'


def decode(value: Any, blobs: Mapping[str, str] | None = None) -> Any:
    """Turns parsed JSON with the log's tags into Python values. `blobs` holds base64 by hash."""
    if isinstance(value, list):
        return [decode(item, blobs) for item in value]
    if not isinstance(value, dict):
        return value
    match value:
        case {"$num": text}:
            return float(text)
        case {"$int": text}:
            return int(text)
        case {"$blob": name} if blobs and name in blobs:
            return a2b_base64(blobs[name])
        case {"$blob": name} | {"$digest": name}:
            return RecordedDigest(name)
        case {"$array": {"data": data, "shape": shape, "type": element}}:
            numpy = importlib.import_module("numpy")
            return (
                numpy.frombuffer(a2b_base64(data), numpy.dtype(element).newbyteorder("<"))
                .reshape(shape)
                .astype(element)
            )
    return {key.removeprefix("$"): decode(field, blobs) for key, field in value.items()}


def parse(text: str | bytes) -> Any:
    """The log writes a float such as 1e20 in digits, and every whole number that large as a tag."""
    return json.loads(
        text, parse_int=lambda digits: int(digits) if abs(float(digits)) < 2**53 else float(digits)
    )
