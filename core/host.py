"""The Python API."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wearwhere.core.cache import StageCache, default_cache_folder
from wearwhere.core.context import Context, Progress
from wearwhere.core.discovery import all_manifests
from wearwhere.core.errors import InputError, PluginError, WearwhereError, in_one_line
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


def hooks_and_plugins(choices: Iterable[str]) -> dict[str, str]:
    """From text such as "fit=mine", several to an item if need be."""
    use = {}
    for choice in re.split(r"[\s,;]+", re.sub(r"\s*=\s*", "=", " ".join(choices))):
        hook, equals, plugin = choice.partition("=")
        if choice and not equals:
            raise InputError(f"--use takes HOOK=PLUGIN, not '{choice}'")
        use[hook] = plugin
    use.pop("", None)
    return use


@dataclass(frozen=True)
class HostOptions:
    """What makes the same host in another process."""

    cache: bool | str = True
    use: tuple[tuple[str, str], ...] = ()
    manifests: tuple[str, ...] = ()
    models: str | None = None
    device: str | None = None

    def host(self, progress: Callable[[Progress], None] = lambda _: None) -> Host:
        return Host(self.cache, dict(self.use), self.manifests, self.models, progress, self.device)

    def absolute(self) -> HostOptions:
        manifests = tuple(map(os.path.abspath, self.manifests))
        return replace(
            self, manifests=manifests, models=self.models and os.path.abspath(self.models)
        )

    def flags(self) -> list[str]:
        named = [("use", "=".join(choice)) for choice in self.use]
        named += [("manifest", manifest) for manifest in self.manifests]
        named += [(name, value) for name in ("models", "device") if (value := getattr(self, name))]
        return [f"--{name}={value}" for name, value in named] + ["--no-cache"] * (not self.cache)


class Host:
    """Runs operations. Models stay loaded between runs.

    `cache` is True, False or a folder. `use` maps hooks to plugins for every run. `manifests` add
    plugins to the built-in and installed ones. `models` is the folder of pretrained models.
    `progress` is called as each stage starts. `device` is for the whole process.
    """

    def __init__(
        self,
        cache: bool | PathLike = True,
        use: Mapping[str, str] | None = None,
        manifests: Iterable[PathLike] = (),
        models: PathLike | None = None,
        progress: Callable[[Progress], None] = lambda _: None,
        device: str | None = None,
    ) -> None:
        self.manifest, self.failures = all_manifests(map(Path, manifests))
        self.use = self.manifest.use
        self.use = self._choosing(use or {})
        self.registry = Registry(self.manifest)
        self.models = ModelStore(
            self.manifest.models,
            Path(models) if models else default_model_folder(),
            lambda message: progress(Progress(message, setup=True)),
        )
        self.cache = None
        if cache:
            self.cache = StageCache(default_cache_folder() if cache is True else Path(cache))
        self._progress = progress
        if device:
            from wearwhere.core.networks import use_device

            use_device(device)

    def contribution(self, hook: str, plugin: str) -> list[Any]:
        """One plugin's answer to a shared hook."""
        offered: list[Any] = self.registry.call(hook, plugin, {"context": self.context()})
        for each in offered:
            if isinstance(each, Operation) and (fault := each.fault()):
                raise PluginError(f"plugin {plugin} describes {each.name} wrongly: {fault}")
        return offered

    def gather(self, hook: str) -> list[Any]:
        """What every plugin contributes to a shared hook. Broken ones go into `failures`."""
        gathered = []
        for plugin in self.manifest.providers(hook):
            try:
                gathered += self.contribution(hook, plugin)
            except PluginError as error:
                self.failures[plugin] = error
        return gathered

    @cached_property
    def operations(self) -> dict[str, Operation]:
        found: dict[str, Operation] = {}
        for operation in self.gather("operations"):
            found.setdefault(operation.name, operation)  # an added plugin displaces nothing
        return found

    def operation(self, name: str) -> Operation:
        if name not in self.operations:
            raise InputError(
                f"unknown operation '{name}': choose from {', '.join(self.operations)}"
            )
        return self.operations[name]

    def context(self, use: Mapping[str, str] | None = None, seed: int = 0) -> Context:
        """A fresh run, for calling hooks one by one."""
        if isinstance(seed, bool) or not hasattr(seed, "__index__") or not 0 <= seed < 2**32:
            raise InputError(f"seed must be a whole number from 0 to {2**32 - 1}, not {seed!r}")
        chosen = self._choosing(use or {})
        return Context(self.models, int(seed), self.registry, chosen, self.cache, self._progress)

    def score(
        self, pairs: Iterable[tuple[object, object]], metrics: Iterable[str] = ()
    ) -> dict[str, float]:
        """Figures over (reference, result) images: the named `metrics`, or all that can run."""
        from wearwhere.core.scoring import combine, measure, usable

        chosen = usable(self.gather("metrics"), list(metrics))
        return combine(chosen, [measure(chosen, *pair) for pair in pairs])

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
        return self.run_in(self.context(use, seed), self.operation(operation), arguments, steps)

    def run_in(
        self,
        context: Context,
        operation: Operation,
        arguments: Mapping[str, object],
        steps: PathLike | None = None,
    ) -> Result:
        from wearwhere.core.arguments import read_arguments
        from wearwhere.core.outputs import check_folder, input_files, save_steps
        from wearwhere.core.result import Result

        if steps is not None:
            check_folder(Path(steps))
        values = read_arguments(operation, arguments)
        inputs = input_files(operation, arguments)
        try:
            # Our matrices are small, and idle BLAS threads spin on the cores that networks need.
            with _thread_pools().limit(limits=1, user_api="blas"):
                result = operation.run(context, **values)
        except WearwhereError, MemoryError:
            raise
        except Exception as error:
            raise PluginError(
                f"the operation {operation.name} failed: {in_one_line(error)}"
            ) from error
        finally:
            if self.cache:
                self.cache.trim()
        if not isinstance(result, Result):
            raise PluginError(
                f"the operation {operation.name} gave {type(result).__name__}, not an Edit or a "
                "Report"
            )
        if steps is not None:
            save_steps(Path(steps), context.trace.steps, inputs)
        result.finish(context.trace, inputs)
        context.release()
        return result

    def _choosing(self, use: Mapping[str, str]) -> dict[str, str]:
        if not isinstance(use, Mapping):
            raise InputError(f"use must map hooks to plugins, not be {use!r}")
        for plugin in use.values():
            if str(plugin) in self.failures and plugin not in self.manifest.plugins:
                raise self.failures[plugin]
        return self.manifest.choosing({**self.use, **use})
