"""Finding the manifests: the built-in one, those of installed packages, and the user's."""

import os
from collections.abc import Iterable
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from pathlib import Path

import platformdirs

from wearwhere.core.errors import InputError, PluginError
from wearwhere.core.manifest import BUILT_IN, Manifest, extended

GROUP = "wearwhere.plugins"


def own_manifest() -> Path:
    """The user's, which every run reads if it is there."""
    named = os.environ.get("WEARWHERE_MANIFEST")
    return Path(named) if named else platformdirs.user_config_path("wearwhere") / "manifest.yaml"


def all_manifests(named: Iterable[Path]) -> tuple[Manifest, dict[str, PluginError]]:
    """Merged in order, and what is wrong with each installed package that was left out."""
    manifest, failures = extended(Manifest(), BUILT_IN), {}
    for point in sorted(entry_points(group=GROUP), key=lambda point: point.name):
        try:
            manifest = extended(manifest, _manifest_of(point), installed=True)
        except InputError as error:
            failures[point.name] = PluginError(f"plugin {point.name} was left out: {error}")
    own = [path] if (path := own_manifest()).exists() else []
    for path in (*own, *named):
        try:
            manifest = extended(manifest, path)
        except InputError as error:
            raise InputError("; ".join(map(str, [error, *failures.values()]))) from error
    return manifest, failures


def _manifest_of(point: EntryPoint) -> Path:
    """Beside the code of the package that it names, which is not imported."""
    top, *inner = point.module.split(".")
    spec = find_spec(top)
    if spec is None or not spec.submodule_search_locations:
        raise InputError(f"its entry point names {point.module}, which is not an installed package")
    return Path(spec.submodule_search_locations[0], *inner, point.attr or BUILT_IN.name)
