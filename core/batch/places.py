"""A job's files, which are local paths or fsspec URLs."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from wearwhere.core.errors import InputError, in_one_line

PARTIAL = ".wearwhere-partial"


def is_url(place: str) -> bool:
    return bool(re.match(r"[a-z][a-z0-9+]+://", place))


def identity(place: str) -> str:
    """Equal for two names of one file. Case is folded, as Windows and macOS fold it."""
    place = place.removeprefix("file://")
    return place if is_url(place) else os.path.realpath(place).casefold()


def stamp(place: str) -> str | None:
    """Changes when the file does. None where there is none."""
    try:
        if not is_url(place):
            stat = os.stat(place)
            return f"{stat.st_size} {stat.st_mtime_ns}"
        with _remote(place) as (system, path):
            return str(system.ukey(path))
    except OSError, InputError:
        return None


def fetched(place: str, folder: Path) -> str:
    """A local path with the file's content: its own, or that of a copy in the new `folder`."""
    if not is_url(place):
        return place
    with _remote(place) as (system, path):
        folder.mkdir()
        copy = folder / PurePosixPath(path).name
        system.get_file(path, str(copy))
    return str(copy)


def upload(folder: Path, beside: str) -> None:
    """Put the files of `folder` next to the URL `beside`, each whole or not at all."""
    with _remote(beside) as (system, path):
        for file in filter(Path.is_file, folder.rglob("*")):
            there = PurePosixPath(path).parent / file.relative_to(folder).as_posix()
            system.makedirs(str(there.parent), exist_ok=True)
            system.put_file(str(file), f"{there}{PARTIAL}")
            system.mv(f"{there}{PARTIAL}", str(there))


@contextmanager
def _remote(url: str) -> Iterator[tuple[Any, str]]:
    import fsspec

    try:
        yield fsspec.url_to_fs(url)
    except Exception as error:  # each store's client has errors of its own
        raise InputError(f"{url}: {in_one_line(error)}") from error
