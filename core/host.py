"""The Python API."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wearwhere.core.cache import StageCache, default_cache_folder
from wearwhere.core.context import Context, Progress
from wearwhere.core.errors import InputError, PluginError
from wearwhere.core.manifest import BUILT_IN, load_manifests
from wearwhere.core.models import ModelStore, default_model_folder
from wearwhere.core.operation import Operation
from wearwhere.core.registry import Registry

if TYPE_CHECKING:
    from wearwhere.core.result import Result

PathLike = str | os.PathLike[str]


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


class Host:
    """Runs operations. Models stay loaded between runs.

    `cache` is True, False or a folder. `use` maps hooks to plugins for every run. `manifests` add
    plugins to the built-in ones. `models` is the folder of pretrained models. `progress` is called
    as each stage starts.
    """

    def __init__(
        self,
        cache: bool | PathLike = True,
        use: Mapping[str, str] | None = None,
        manifests: Iterable[PathLike] = (),
        models: PathLike | None = None,
        progress: Callable[[Progress], None] = lambda _: None,
    ) -> None:
        self.manifest = load_manifests(BUILT_IN, *map(Path, manifests))
        self.use = self.manifest.choosing(use or {})
        self.registry = Registry(self.manifest)
        self.models = ModelStore(
            self.manifest.models,
            Path(models) if models else default_model_folder(),
            lambda message: progress(Progress(message, setup=True)),
        )
        self.cache = None
        if cache:
            self.cache = StageCache(default_cache_folder() if cache is True else Path(cache))
        self.failures: dict[str, PluginError] = {}
        self._progress = progress

    def gather(self, hook: str) -> list[Any]:
        """What every plugin contributes to a shared hook. Broken ones go into `failures`."""
        gathered = []
        for plugin in self.manifest.providers(hook):
            try:
                gathered += self.registry.call(hook, plugin, {})
            except PluginError as error:
                self.failures[plugin] = error
        return gathered

    @cached_property
    def operations(self) -> dict[str, Operation]:
        found: dict[str, Operation] = {}
        for operation in self.gather("operations"):
            found.setdefault(operation.name, operation)  # an added plugin displaces nothing
        return found

    def context(self, use: Mapping[str, str] | None = None, seed: int = 0) -> Context:
        """A fresh run, for calling hooks one by one."""
        if isinstance(seed, bool) or not hasattr(seed, "__index__") or not 0 <= seed < 2**32:
            raise InputError(f"seed must be a whole number from 0 to {2**32 - 1}, not {seed!r}")
        chosen = self.manifest.choosing({**self.use, **(use or {})})
        return Context(self.models, int(seed), self.registry, chosen, self.cache, self._progress)

    def run(
        self,
        operation: str,
        *,
        use: Mapping[str, str] | None = None,
        seed: int = 0,
        steps: PathLike | None = None,
        **arguments: object,
    ) -> Result:
        """Run an operation. `steps` names a folder for pictures of each stage."""
        from wearwhere.core.arguments import read_arguments
        from wearwhere.core.outputs import check_folder, input_files, save_steps

        if operation not in self.operations:
            known = ", ".join(self.operations)
            raise InputError(f"unknown operation '{operation}': choose from {known}")
        described = self.operations[operation]
        context = self.context(use, seed)
        if steps is not None:
            check_folder(Path(steps))
        values = read_arguments(described, arguments)
        inputs = input_files(described, arguments)
        try:
            # Our matrices are small, and idle BLAS threads spin on the cores that networks need.
            with _thread_pools().limit(limits=1, user_api="blas"):
                result = described.run(context, **values)
        finally:
            if self.cache:
                self.cache.trim()
        if steps is not None:
            save_steps(Path(steps), context.trace.steps, inputs)
        result.finish(context.trace, inputs)
        return result
