"""Reading and validating `plugin_manifest.yaml`. Nothing here imports a plugin."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from wearwhere.core.errors import InputError

VERSION = 1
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


def load_manifests(*paths: Path) -> Manifest:
    """Read manifests in order. A later one adds plugins and models, and may choose among all."""
    manifest = Manifest()
    for path in paths:
        try:
            manifest = _extended(manifest, yaml.safe_load(path.read_bytes()))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from error
        except (yaml.YAMLError, InputError) as error:
            raise InputError(f"{path}: {' '.join(str(error).split())}") from error
    return manifest


_TOP = {
    "version": int,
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


def _extended(base: Manifest, document: object) -> Manifest:
    top = _checked("the manifest", document, _TOP, required=["version"])
    if top["version"] != VERSION:
        raise InputError(f"manifest version {top['version']} is unknown: this reads {VERSION}")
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

    use = top.get("use", {})
    # Only a manifest that brings hookspecs can bring hooks; in any other, a new name is a typo.
    declared = use if "hookspecs" in top else {}
    manifest = Manifest(
        hookspecs=base.hookspecs + top.get("hookspecs", []),
        models=models,
        plugins=plugins,
        use={**base.use, **declared},
        shared_hooks=base.shared_hooks + top.get("shared_hooks", []),
    )
    for plugin in plugins.values():
        for hook in set(plugin.hooks) - {*manifest.use, *manifest.shared_hooks}:
            raise InputError(f"plugin {plugin.name} names an unknown hook '{hook}'")
        for missing in set(plugin.models) - set(models):
            raise InputError(f"plugin {plugin.name} names an unknown model '{missing}'")
    manifest.use.update(manifest.choosing(use))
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
