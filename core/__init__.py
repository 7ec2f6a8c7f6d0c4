"""The host. These names and `wearwhere.core.imaging` are public; the other modules are not."""

from importlib import import_module
from typing import TYPE_CHECKING

from wearwhere.core.context import Context, Progress
from wearwhere.core.errors import InputError, ModelError, PluginError, WearwhereError, expect
from wearwhere.core.host import Host
from wearwhere.core.models import ModelStore
from wearwhere.core.operation import Document, Kind, Operation, Parameter, Pick, deferred
from wearwhere.core.registry import cached, hookimpl, hookspec

if TYPE_CHECKING:
    from wearwhere.core.networks import onnx_session
    from wearwhere.core.result import Edit, Report, Result

__all__ = [
    "Context",
    "Document",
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
    "deferred",
    "expect",
    "hookimpl",
    "hookspec",
    "onnx_session",
]


def __getattr__(name: str) -> object:
    # These need NumPy and more, which `--help` should not wait for.
    if name in __all__:
        module = "networks" if name == "onnx_session" else "result"
        return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
