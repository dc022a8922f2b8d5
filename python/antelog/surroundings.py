"""What the recorder cannot see from outside: the calling line, and the modules that are loaded."""

import functools
import os
import platform
import sys
import sysconfig
from types import FrameType, ModuleType

from .values import quote

_FOREIGN = (os.path.dirname(__file__) + os.sep, sysconfig.get_path("stdlib") + os.sep, "<frozen ")


def call_site() -> str:
    """The innermost line of the user's own code, as a field of a protocol line."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if name := _own_name(frame.f_code.co_filename):
            return f',"site":"{name}:{frame.f_lineno}"'
        frame = frame.f_back
    return ""


def loaded() -> dict[str, object]:
    """The user's own source files, and the version of each package that states one."""
    files, versions = [], {"python": platform.python_version()}
    for name, module in sys.modules.copy().items():
        # Some modules import more when asked for an attribute, so only their own fields are read.
        fields = object.__getattribute__(module, "__dict__") if issubclass(type(module), ModuleType) else {}
        file, version = fields.get("__file__"), fields.get("__version__")
        if isinstance(file, str) and _own_name(file):
            files.append(os.path.abspath(file))
        is_package = name.isidentifier() and name[0] != "_" and name not in sys.stdlib_module_names
        if is_package and name != "antelog" and isinstance(version, str):
            versions[name] = version
    return {"files": files, "versions": versions}


@functools.cache
def _own_name(file: str) -> str | None:
    if file.startswith(_FOREIGN) or f"-packages{os.sep}" in file:
        return None
    return quote(os.path.relpath(file))[1:-1]
