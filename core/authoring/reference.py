"""The reference of hooks, as Markdown, made from the hookspecs."""

import inspect
import re
import typing
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from importlib import import_module
from typing import Any

from wearwhere.core.host import Host

INTRODUCTION = """# Hooks

`wearwhere plugins hooks` makes this page from the hookspecs. A plugin's function takes any of the
arguments listed, by name, and must not change them. [Writing a plugin](plugins.md) has the rest."""


def hook_reference(host: Host) -> str:
    blocks, types = [INTRODUCTION], dict[str, type]()
    for module in map(import_module, host.manifest.hookspecs):
        blocks += [
            f"## {module.__name__.rpartition('.')[2].capitalize()}",
            inspect.getdoc(module) or "",
        ]
        for name, spec in vars(module).items():
            if not hasattr(spec, "wearwhere_spec"):
                continue
            plugins = [
                f"`{p}`" + " (default)" * (host.manifest.defaults.get(name) == p)
                for p in host.manifest.providers(name)
            ]
            cached = " Its answers are cached." if hasattr(spec, "cached") else ""
            blocks += [
                f"### {name}",
                f"```python\n{name}{signature_of(spec)}\n```",
                inspect.getdoc(spec) or "",
            ]
            blocks.append(f"Plugins: {', '.join(plugins)}.{cached}")
            for hint in typing.get_type_hints(spec).values():
                types |= {
                    t.__name__: t
                    for t in (hint, *typing.get_args(hint))
                    if isinstance(t, type) and is_dataclass(t)
                }
    blocks.append("## Types")
    for name, kind in sorted(types.items()):
        shown = ", ".join(
            f"`{field.name}`" for field in fields(kind) if not field.name.startswith("_")
        )
        blocks += [
            f"### {name}",
            f"In `{_public(kind.__module__)}`, with {shown}.",
            inspect.getdoc(kind) or "",
        ]
    return "\n\n".join(blocks) + "\n"


def signature_of(spec: Callable[..., Any]) -> str:
    """With short names for its types."""
    text = re.sub(r"\b(\w+\.)+(\w+)", r"\2", str(inspect.signature(spec)))
    return text.replace("tuple[float, float, float, float]", "Box")


def _public(module: str) -> str:
    return re.sub(r"^(wearwhere\.core(\.imaging)?)\..*", r"\1", module)
