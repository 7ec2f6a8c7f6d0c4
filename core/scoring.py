"""`score`: the metrics plugins on two images, or on two folders of them."""

from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from wearwhere.core.errors import InputError, PluginError, WearwhereError
from wearwhere.core.imaging import read_photo
from wearwhere.core.imaging.read import photo_suffixes


def usable(offered: list[Any], names: Iterable[str] = ()) -> list[Any]:
    """The `offered` metrics that have these `names`; with none, all that are installed."""
    by_name = {metric.name: metric for metric in reversed(offered)}
    for name in names:
        if name not in by_name:
            raise InputError(f"unknown metric '{name}': choose from {', '.join(reversed(by_name))}")
        if missing := lacking(by_name[name]):
            raise InputError(f"{name} needs {' and '.join(missing)}: install the [metrics] extra")
    return [by_name[name] for name in names] or [
        m for m in reversed(by_name.values()) if not lacking(m)
    ]


def lacking(metric: Any) -> list[str]:
    return [module for module in metric.needs if not find_spec(module)]


def paired(reference: Path, result: Path) -> list[tuple[Path, Path]]:
    """Two files; or the pictures of two folders, matched by name whatever their formats."""
    if not reference.is_dir() and not result.is_dir():
        return [(reference, result)]
    first, second = _pictures(reference), _pictures(result)
    for stem in sorted(first.keys() ^ second.keys()):
        alone, other = (first[stem], result) if stem in first else (second[stem], reference)
        raise InputError(f"{alone}: there is no picture of that name in {other}")
    return [(first[stem], second[stem]) for stem in sorted(first)]


def measure(metrics: list[Any], reference: object, result: object) -> dict[str, Any]:
    """Each metric's answer for one pair of paths, arrays or images."""
    first, second = read_photo(reference, "the reference"), read_photo(result, "the result")
    if first.box != second.box:
        sizes = ["{2}x{3}".format(*photo.box) for photo in (first, second)]
        raise InputError(f"{second.name}: it is {sizes[1]}, but {first.name} is {sizes[0]}")
    answers = {}
    for metric in metrics:
        try:
            answers[metric.name] = metric.measure(first.pixels, second.pixels)
        except WearwhereError:
            raise
        except Exception as error:
            raise PluginError(
                f"{second.name}: the metric {metric.name} failed: {error!r}"
            ) from error
    return answers


def combine(metrics: list[Any], answers: list[dict[str, Any]]) -> dict[str, float]:
    return {m.name: float(m.combine([each[m.name] for each in answers])) for m in metrics}


def _pictures(folder: Path) -> dict[str, Path]:
    if not folder.is_dir():
        raise InputError(f"{folder}: give two pictures or two folders, and this is no folder")
    found: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        is_picture = path.suffix.lower() in photo_suffixes() and not path.name.startswith(".")
        if is_picture and found.setdefault(path.stem, path) != path:
            raise InputError(f"{path}: {found[path.stem].name} has the same name")
    if not found:
        raise InputError(f"{folder}: there are no pictures in it")
    return found
