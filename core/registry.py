"""Pluggy, with plugins imported at first use and exactly one of them answering a hook."""

import hashlib
import importlib
import inspect
import threading
import typing
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import pluggy

from wearwhere.core.errors import PluginError, WearwhereError, in_one_line
from wearwhere.core.manifest import Manifest, PluginEntry

hookspec = pluggy.HookspecMarker("wearwhere")
hookimpl = pluggy.HookimplMarker("wearwhere")


def cached[Spec: Callable[..., Any]](spec: Spec) -> Spec:
    """Mark a hookspec whose answers are worth keeping on disk."""
    spec.cached = True  # type: ignore[attr-defined]
    return spec


@dataclass(frozen=True)
class Contract:
    """What a hookspec says."""

    summary: str
    returns: type
    cached: bool
    spec: Callable[..., Any]
    items: tuple[type, ...]  # what a list that it returns may hold


class Registry:
    def __init__(self, manifest: Manifest) -> None:
        self.manifest = manifest
        self._manager = pluggy.PluginManager("wearwhere")
        self._unread_specs = list(manifest.hookspecs)
        self._contracts: dict[str, Contract] = {}
        self._fingerprints: dict[str, str] = {}
        self._code: dict[str, str] = {}
        self._types_code: dict[str, str] = {}
        self._loading = threading.RLock()
        self._one_at_a_time = threading.RLock()  # held by plugins that are not thread-safe

    def contract(self, hook: str) -> Contract:
        with self._loading:
            while hook not in self._contracts:
                if not self._unread_specs:
                    raise PluginError(f"no hookspec describes the hook '{hook}'")
                module = self._unread_specs.pop(0)
                try:
                    self._read_specs(importlib.import_module(module))
                except Exception as error:
                    raise PluginError(
                        f"the hookspecs in {module} failed to load: {in_one_line(error)}"
                    ) from error
            return self._contracts[hook]

    def load(self, plugin: str) -> str:
        """Import a plugin, and return a fingerprint of its code, weights and settings."""
        with self._loading:
            if plugin not in self._fingerprints:
                self._fingerprints[plugin] = self._register(self.manifest.plugins[plugin])
            return self._fingerprints[plugin]

    def code_around(self, module: str) -> str:
        """A fingerprint of an imported module's package, the hooks' types, and the host."""
        with self._loading:
            if module not in self._code:
                self._code[module] = _code_of(importlib.import_module(module)) + self._host_code
            return self._code[module] + repr(sorted(set(self._types_code.values())))

    def call(self, hook: str, plugin: str, arguments: Mapping[str, object]) -> Any:
        """This one plugin's answer, checked against the hookspec's return type."""
        self.load(plugin)
        with self._loading:
            others = [each for name, each in self._manager.list_name_plugin() if name != plugin]
            caller = self._manager.subset_hook_caller(hook, others)
        thread_safe = self.manifest.plugins[plugin].thread_safe
        try:
            with nullcontext() if thread_safe else self._one_at_a_time:
                answers = caller(**arguments)
        except WearwhereError, MemoryError:
            raise
        except Exception as error:
            raise PluginError(f"plugin {plugin} failed in {hook}: {in_one_line(error)}") from error
        answer, contract = answers[0] if answers else None, self.contract(hook)
        checks = [(answer, contract.returns)]
        if contract.items and isinstance(answer, list):
            checks += [(item, contract.items[0]) for item in answer]
        for value, expected in checks:
            if not isinstance(value, expected):
                got = type(value).__name__
                raise PluginError(
                    f"plugin {plugin} answered {hook} with {got}, not {expected.__name__}"
                )
        return answer

    @cached_property
    def _host_code(self) -> str:
        return _fingerprint(Path(__file__).parent)

    def _register(self, entry: PluginEntry) -> str:
        for hook in entry.hooks:
            self.contract(hook)
        try:
            module = importlib.import_module(entry.module)
            self._manager.register(_Entry(module, entry.hooks), entry.name)
        except (Exception, SystemExit) as error:
            self._manager.unregister(name=entry.name)
            raise PluginError(
                f"plugin {entry.name} failed to load: {in_one_line(error)}"
            ) from error
        models = [self.manifest.models[name].sha256 for name in entry.models]
        host = [self._host_code, *map(self._types_code.get, entry.hooks)]
        return repr((host, _code_of(module), models, entry.settings))

    def _read_specs(self, module: ModuleType) -> None:
        self._manager.add_hookspecs(module)
        code = _code_of(module)
        for name, spec in vars(module).items():
            if self._manager.parse_hookspec_opts(module, name) is not None:
                self._types_code[name] = code
                returns = typing.get_type_hints(spec)["return"]
                self._contracts[name] = Contract(
                    summary=(inspect.getdoc(spec) or name).partition("\n")[0].rstrip("."),
                    returns=typing.get_origin(returns) or returns,
                    cached=hasattr(spec, "cached"),
                    spec=spec,
                    items=typing.get_args(returns) if typing.get_origin(returns) is list else (),
                )


class _Entry:
    """The hooks that a manifest entry takes from its module, which other entries may share."""

    def __init__(self, module: ModuleType, hooks: list[str]) -> None:
        for hook in hooks:
            if not hasattr(getattr(module, hook, None), "wearwhere_impl"):
                raise PluginError(f"{module.__name__} has no function {hook} marked @hookimpl")
            setattr(self, hook, getattr(module, hook))


def _code_of(module: ModuleType) -> str:
    """Covers the module's whole package, where its helpers and weights are."""
    file = Path(inspect.getfile(module))
    return _fingerprint(file.parent if module.__package__ else file)


def _fingerprint(path: Path) -> str:
    """Changes when the file, or any file in the folder, does."""
    files = [path] if path.is_file() else sorted(path.rglob("*"))
    stamps = [
        (str(file), file.stat().st_size, file.stat().st_mtime_ns)
        for file in files
        if "__pycache__" not in file.parts and file.is_file()
    ]
    return hashlib.sha256(repr(stamps).encode()).hexdigest()
