"""Writing files so that they appear whole or not at all."""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SCRATCH = ".wearwhere-"


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A temporary folder inside `parent`, so that a move from it to `parent` is atomic."""
    with tempfile.TemporaryDirectory(prefix=SCRATCH, dir=parent) as folder:
        yield Path(folder)


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which replaces `path` if the block ends without an error."""
    with scratch_folder(path.parent) as folder:
        yield folder / path.name
        os.replace(folder / path.name, path)


def private_folder(folder: Path) -> None:
    """Make it, for this user alone. One that somebody else owns is an `OSError`."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
