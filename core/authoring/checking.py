"""Holding plugins to their hooks' contracts.

The operations run on sample photos with the usual plugins, and every hook's inputs are recorded.
Each plugin is then given those inputs, twice.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np

from wearwhere.core.errors import (
    InputError,
    ModelError,
    WearwhereError,
    expect,
    in_one_line,
)
from wearwhere.core.host import Host
from wearwhere.core.operation import Kind, Operation
from wearwhere.core.result import Edit, Report
from wearwhere.core.scoring import combine, lacking, measure

CALLS_A_HOOK = 2


@dataclass(frozen=True)
class Finding:
    """`skipped` means that something it needs is not here, which the `problem` names."""

    plugin: str
    hook: str
    problem: str = ""
    skipped: bool = False


class Checker:
    def __init__(self, host: Host) -> None:
        """`host` must have no cache, or a second call would only repeat the first."""
        self._host = host
        self._contracts = [import_module(module) for module in host.manifest.contracts]

    def findings(self, plugin: str) -> Iterator[Finding]:
        if plugin not in self._host.manifest.plugins:
            if plugin not in self._host.failures:
                raise InputError(f"there is no plugin '{plugin}': see wearwhere plugins list")
            yield Finding(plugin, "manifest", str(self._host.failures[plugin]))
            return
        for hook in self._host.manifest.plugins[plugin].hooks:
            try:
                if hook in self._host.use:
                    self._check_stage(plugin, hook)
                else:
                    self._check_shared(plugin, hook)
            except Exception as error:  # a wrong answer can break a check in any way
                yield Finding(plugin, hook, in_one_line(error), isinstance(error, ModelError))
            else:
                yield Finding(plugin, hook)

    @cached_property
    def _samples(self) -> dict[Kind, Any]:
        return {
            kind: value
            for module in self._contracts
            if hasattr(module, "samples")
            for kind, value in module.samples(self._host).items()
        }

    @cached_property
    def _calls(self) -> dict[str, list[Mapping[str, Any]]]:
        calls: dict[str, list[Mapping[str, Any]]] = {}
        for operation in self._host.operations.values():
            # With the manifests' own choices, so that one broken plugin spoils no other's inputs.
            context = self._host.context(self._host.manifest.defaults)
            context.trace.calls = []
            with suppress(WearwhereError):  # its own check reports that
                self._host.run_in(context, operation, self._arguments(operation))
            for hook, inputs in context.trace.calls:
                calls.setdefault(hook, []).append(inputs)
        return calls

    def _arguments(self, operation: Operation) -> dict[str, Any]:
        required = [parameter for parameter in operation.parameters if parameter.required]
        return {
            p.name: self._samples.get(p.kind) if p.default is None else p.default for p in required
        }

    def _check_stage(self, plugin: str, hook: str) -> None:
        self._host.registry.load(plugin)
        if hook not in self._calls:
            raise ModelError("no operation calls this hook on the sample photos")
        use = {**self._host.manifest.defaults, hook: plugin}
        for inputs in self._calls[hook][:CALLS_A_HOOK]:
            before = _content(inputs)
            first, second = (self._host.context(use).call(hook, **inputs) for _ in range(2))
            expect(_content(inputs) == before, "it changed its arguments")
            for check in (
                getattr(module, hook) for module in self._contracts if hasattr(module, hook)
            ):
                _call_with(check, {"answer": first, **inputs})
            expect(_content(first) == _content(second), "the same inputs gave two answers")

    def _check_shared(self, plugin: str, hook: str) -> None:
        for offered in self._host.contribution(hook, plugin):
            if isinstance(offered, Operation):
                self._check_operation(offered)
            elif hook == "metrics":
                if missing := lacking(offered):
                    raise ModelError(f"{offered.name} needs {' and '.join(missing)}")
                photo = self._samples[Kind.PHOTO]
                first, second = (
                    combine([offered], [measure([offered], photo, photo[:, ::-1])])
                    for _ in range(2)
                )
                expect(np.isfinite(first[offered.name]), f"{offered.name} is not a finite number")
                expect(first == second, f"{offered.name} gave two answers for the same images")

    def _check_operation(self, operation: Operation) -> None:
        arguments, use = self._arguments(operation), self._host.manifest.defaults
        first, second = (
            self._host.run_in(self._host.context(use), operation, arguments) for _ in range(2)
        )
        kind = Report if operation.saves_folder else Edit
        expect(isinstance(first, kind), f"{operation.name} must return {kind.__name__}")
        expect(
            np.array_equal(first.image, second.image),
            f"{operation.name} gave two pictures for one seed",
        )
        if isinstance(first, Edit):
            width, height = first.original.box[2:]
            for layer in first.layers:
                x, y, w, h = layer.box
                expect(
                    layer.pixels.dtype == np.uint8 and layer.pixels.shape[2] == 4,
                    f"the layer {layer.name} is not uint8 RGBA",
                )
                expect(
                    min(x, y) >= 0 and x + w <= width and y + h <= height,
                    f"the layer {layer.name} leaves the photo",
                )


def _call_with(check: Callable[..., None], values: Mapping[str, Any]) -> None:
    check(**{name: values[name] for name in inspect.signature(check).parameters})


def _content(value: Any) -> bytes:
    """What a value holds, apart from whatever it has cached."""
    if is_dataclass(value):
        value = [getattr(value, field.name) for field in fields(value) if field.repr]
    elif isinstance(value, Mapping):
        value = list(value.items())
    if isinstance(value, list | tuple):
        return b"".join(map(_content, value))
    return value.tobytes() if isinstance(value, np.ndarray) else repr(value).encode()
