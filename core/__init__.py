"""The host. These names and `wearwhere.core.imaging` are public; the other modules are not."""

from typing import TYPE_CHECKING

from wearwhere.core.context import Context, Progress
from wearwhere.core.errors import InputError, ModelError, PluginError, WearwhereError
from wearwhere.core.host import Host
from wearwhere.core.models import ModelStore
from wearwhere.core.operation import Kind, Operation, Parameter, Pick
from wearwhere.core.registry import cached, hookimpl, hookspec

if TYPE_CHECKING:
    from wearwhere.core.result import Edit, Report, Result

__all__ = [
    "Context",
    "Edit",
    "Host",
    "InputError",
    "Kind",
    "ModelError",
    "ModelStore",
    "Operation",
    "Parameter",
    "Pick",
    "PluginError",
    "Progress",
    "Report",
    "Result",
    "WearwhereError",
    "cached",
    "hookimpl",
    "hookspec",
]


def __getattr__(name: str) -> object:
    # Results need NumPy and OpenCV, which `--help` should not wait for.
    if name in __all__:
        from wearwhere.core import result

        return getattr(result, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
