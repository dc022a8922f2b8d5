"""The recorder's refusals, and errors that a replay takes from the log."""


class AntelogError(Exception):
    """Every error that Antelog raises on purpose. `code` is stable, and `field` is a value's path."""

    def __init__(self, code: str, message: str, field: str | None = None) -> None:
        super().__init__(code, message, field)
        self.code = code
        self.message = message
        self.field = field

    def __str__(self) -> str:
        return self.message


class Exhausted(AntelogError):
    """A call would pass the run's budget or the episode's cap. It has recorded nothing."""


def refusal_of(error: dict[str, str]) -> AntelogError:
    kind = Exhausted if error["code"] == "exhausted" else AntelogError
    return kind(error["code"], error["message"], error.get("field"))


def failure_of(error: BaseException) -> dict[str, str]:
    return {"name": type(error).__name__, "message": str(error).encode(errors="replace").decode()}


def error_of(failure: dict[str, str]) -> Exception:
    """A recorded error, as a subclass of the loaded class of its name, so that the same `except` takes it."""
    name, message = failure["name"], failure["message"]
    kinds = [Exception]
    for kind in kinds:
        kinds.extend(type.__subclasses__(kind))
    base = next((kind for kind in kinds if kind.__name__ == name), Exception)
    members = {"__init__": Exception.__init__, "__str__": lambda self: message}
    error: Exception = type(name, (base,), members)(message)
    return error
