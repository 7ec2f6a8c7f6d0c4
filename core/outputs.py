"""Putting results on disk: whole or not at all, and never over an input."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from wearwhere.core.errors import InputError
from wearwhere.core.files import scratch_folder
from wearwhere.core.imaging.write import SUFFIXES, encode_png
from wearwhere.core.operation import FILE_KINDS, Operation


def input_files(operation: Operation, arguments: Mapping[str, object]) -> list[Path]:
    given = [arguments.get(p.name) for p in operation.parameters if p.kind in FILE_KINDS]
    named = [getattr(value, "filename", value) for value in given]  # a Pillow image knows its file
    return [Path(name).absolute() for name in named if isinstance(name, str | os.PathLike) and name]


def check_output(operation: Operation, arguments: Mapping[str, object], path: Path) -> None:
    """Refuse a place that the result could not go, before any work is done."""
    if operation.saves_folder:
        check_folder(path)
    else:
        check_image(path, input_files(operation, arguments))


def check_image(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse a place that an edited photo cannot go."""
    _check_file(path, inputs)
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: unknown output format: end the name in {', '.join(SUFFIXES)}")


def check_folder(path: Path) -> None:
    """Refuse a folder that files cannot go into, or that cannot be made."""
    existing = next(each for each in (path, *path.absolute().parents) if os.path.exists(each))
    if not existing.is_dir():
        raise InputError(f"{existing}: this is a file, and a folder is needed")
    if not os.access(existing, os.W_OK):
        raise InputError(f"{existing}: this folder cannot be written to")


def save_files(
    folder: Path, files: Mapping[str, bytes], inputs: list[Path], replaces: Iterable[str] = ()
) -> None:
    """Write `files` by their relative names. Older files that match `replaces` are removed."""
    for name in files:
        _check_file(folder / name, inputs)
    with _writing_in(folder), scratch_folder(folder) as scratch:
        for number, content in enumerate(files.values()):
            (scratch / str(number)).write_bytes(content)
        older = {path for pattern in replaces for path in folder.glob(pattern)}
        for number, name in enumerate(files):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            os.replace(scratch / str(number), folder / name)
        for stale in older - {folder / name for name in files}:
            if not _is_input(stale, inputs):
                stale.unlink()
                with suppress(OSError):
                    stale.parent.rmdir()


def save_steps(
    folder: Path, steps: Mapping[str, Callable[[], np.ndarray]], inputs: list[Path]
) -> None:
    numbered = enumerate(steps.items(), 1)
    save_files(
        folder, {f"{n:02}-{name}.png": encode_png(draw()) for n, (name, draw) in numbered}, inputs
    )


def _check_file(path: Path, inputs: Iterable[Path]) -> None:
    if _is_input(path, inputs):
        raise InputError(f"{path}: this is one of the inputs, and those are never overwritten")
    if os.path.isdir(path):
        raise InputError(f"{path}: this is a folder, and a file's name is needed")
    check_folder(path.parent)


def _is_input(path: Path, inputs: Iterable[Path]) -> bool:
    # Resolved first, because "new/../a.png" names a.png once the folder has been made.
    path = Path(os.path.realpath(path))
    return os.path.exists(path) and any(os.path.exists(i) and path.samefile(i) for i in inputs)


@contextmanager
def _writing_in(folder: Path) -> Iterator[None]:
    """Make `folder`. On failure, take away what was made and name the cause."""
    made = [each for each in (folder, *folder.parents) if not os.path.exists(each)]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        for each in made:
            with suppress(OSError):
                each.rmdir()
        raise InputError(f"{folder}: cannot write there: {error.strerror}") from error
