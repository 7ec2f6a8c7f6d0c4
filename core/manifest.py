"""Reading and validating `plugin_manifest.yaml`. Nothing here imports a plugin."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml

from wearwhere.core.errors import InputError

VERSION = 1  # of the file
API = 1  # of the hooks and their types
BUILT_IN = Path(__file__).resolve().parent.parent / "plugin_manifest.yaml"


@dataclass(frozen=True)
class ModelEntry:
    """A pretrained file: `file` in a Hugging Face repository, or inside a pinned wheel."""

    name: str
    file: str
    sha256: str
    huggingface: str = ""
    wheel: str = ""


@dataclass(frozen=True)
class PluginEntry:
    name: str
    module: str
    hooks: list[str]
    about: str = ""
    thread_safe: bool = False
    models: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Manifest:
    hookspecs: list[str] = field(default_factory=list)
    models: dict[str, ModelEntry] = field(default_factory=dict)
    plugins: dict[str, PluginEntry] = field(default_factory=dict)
    use: dict[str, str] = field(default_factory=dict)
    shared_hooks: list[str] = field(default_factory=list)
    contracts: list[str] = field(default_factory=list)
    defaults: dict[str, str] = field(default_factory=dict)  # `use`, before any user's choice

    def providers(self, hook: str) -> list[str]:
        return [name for name, plugin in self.plugins.items() if hook in plugin.hooks]

    def choosing(self, use: Mapping[str, str]) -> dict[str, str]:
        """The plugin for each hook, with `use` over this manifest's own choices."""
        for hook, plugin in use.items():
            if hook not in self.use:
                raise InputError(f"unknown hook '{hook}': choose from {', '.join(self.use)}")
            if plugin not in self.providers(hook):
                known = ", ".join(self.providers(hook))
                raise InputError(f"no plugin '{plugin}' serves {hook}: choose from {known}")
        return {**self.use, **use}


def extended(base: Manifest, path: Path, installed: bool = False) -> Manifest:
    """`base` with a file's plugins and models. Only a user's file chooses or configures others."""
    try:
        return _extended(base, yaml.load(path.read_bytes(), _Loader), installed)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except (yaml.YAMLError, InputError, RecursionError, ValueError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from error


class _Loader(yaml.CSafeLoader):
    """PyYAML keeps the last of two equal keys, and would drop a whole section in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode)]
        for key in {key for key in keys if keys.count(key) > 1}:
            raise InputError(f"'{key}' is given twice, from line {node.start_mark.line + 1}")
        return super().construct_mapping(node, deep)


_TOP = {
    "version": int,
    "api": int,
    "contracts": list,
    "settings": dict,
    "hookspecs": list,
    "shared_hooks": list,
    "models": dict,
    "plugins": dict,
    "use": dict,
}
_MODEL = {"file": str, "sha256": str, "huggingface": str, "wheel": str}
_PLUGIN = {
    "module": str,
    "thread_safe": bool,
    "hooks": list,
    "about": str,
    "models": list,
    "settings": dict,
}


def _extended(base: Manifest, document: object, installed: bool) -> Manifest:
    top = _checked("the manifest", document, _TOP, ["version", "api"] if installed else ["version"])
    if top["version"] != VERSION:
        raise InputError(f"manifest version {top['version']} is unknown: this reads {VERSION}")
    if top.get("api", API) != API:
        raise InputError(f"it is written for hook API {top['api']}, and this wearwhere has {API}")
    models, plugins = dict(base.models), dict(base.plugins)
    for name, fields in top.get("models", {}).items():
        _check_new_name("model", name, models)
        model = ModelEntry(name, **_checked(f"model {name}", fields, _MODEL, ["file", "sha256"]))
        if bool(model.huggingface) == bool(model.wheel):
            raise InputError(f"model {name} needs either 'huggingface' or 'wheel'")
        models[name] = model
    for name, fields in top.get("plugins", {}).items():
        _check_new_name("plugin", name, plugins)
        fields = _checked(f"plugin {name}", fields, _PLUGIN, ["module", "hooks"])
        plugins[name] = PluginEntry(name, **fields)
    for name, settings in ({} if installed else top.get("settings", {})).items():
        if name not in plugins or not isinstance(settings, dict):
            raise InputError(
                f"'settings' must give a mapping for each of some plugins, not for {name}"
            )
        plugins[name] = replace(plugins[name], settings={**plugins[name].settings, **settings})

    use = top.get("use", {})
    # Only a manifest that brings hookspecs can bring hooks; in any other, a new name is a typo.
    declared = {h: p for h, p in use.items() if "hookspecs" in top and h not in base.use}
    manifest = Manifest(
        hookspecs=base.hookspecs + top.get("hookspecs", []),
        models=models,
        plugins=plugins,
        use={**base.use, **declared},
        shared_hooks=base.shared_hooks + top.get("shared_hooks", []),
        contracts=base.contracts + top.get("contracts", []),
        defaults={**base.defaults, **declared},
    )
    for plugin in plugins.values():
        for hook in set(plugin.hooks) - {*manifest.use, *manifest.shared_hooks}:
            raise InputError(f"plugin {plugin.name} names an unknown hook '{hook}'")
        for missing in set(plugin.models) - set(models):
            raise InputError(f"plugin {plugin.name} names an unknown model '{missing}'")
    manifest.use.update(manifest.choosing(declared if installed else use))
    return manifest


def _check_new_name(kind: str, name: object, taken: Mapping[str, object]) -> None:
    # Names become file names and `--use` values.
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w.-]*", name):
        raise InputError(f"the {kind} name {name!r} must be text of letters, digits, '.' and '-'")
    if name in taken:
        raise InputError(f"there is already a {kind} named {name}")


def _checked(
    what: str, fields: object, kinds: Mapping[str, type], required: list[str]
) -> dict[str, Any]:
    if not isinstance(fields, dict):
        raise InputError(f"{what} must be a mapping")
    fields = {key: value for key, value in fields.items() if value is not None}
    for key in required:
        if key not in fields:
            raise InputError(f"{what} lacks '{key}'")
    for key, value in fields.items():
        if key not in kinds:
            raise InputError(f"{what} has an unknown key '{key}': choose from {', '.join(kinds)}")
        if not isinstance(value, kinds[key]):
            raise InputError(f"'{key}' of {what} must be of type {kinds[key].__name__}")
        if isinstance(value, list) and not all(isinstance(item, str) for item in value):
            raise InputError(f"'{key}' of {what} must be a list of names")
    return fields
