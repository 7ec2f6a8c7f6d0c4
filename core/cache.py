"""The cache of stages on disk: private, bounded, and safe to delete at any time."""

import os
import pickle
import random
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import cast

import platformdirs

from wearwhere.core.files import private_folder

MOST_BYTES = 256 * 2**20
TRIMMED_TO, TRIMS_TO_FILL = 0.8, 100  # of that
SUFFIX = ".stage1"  # the format's version


def default_cache_folder() -> Path:
    named = os.environ.get("WEARWHERE_CACHE")
    return Path(named) if named else platformdirs.user_cache_path("wearwhere")


class StageCache:
    """A cache that cannot be read or written only misses: a run never fails because of it."""

    def __init__(self, folder: Path) -> None:
        # Entries are pickles and describe the user's photos, so nobody else may read or add one.
        self.folder = folder / "stages"
        self._due = False

    def through[T](self, key: str, compute: Callable[[], T]) -> tuple[T, bool]:
        """The value under `key`, made and kept if there is none, and whether there was one."""
        if (found := self.get(key)) is not None:
            return cast("T", found), True
        self.put(key, value := compute())
        return value, False

    def get(self, key: str) -> object | None:
        path = self.folder / (key + SUFFIX)
        with suppress(OSError, zlib.error):  # zlib's checksum catches damage
            if self._is_private():
                value: object = pickle.loads(zlib.decompress(path.read_bytes()))
                os.utime(path)
                return value
        return None

    def put(self, key: str, value: object) -> None:
        with suppress(OSError, pickle.PicklingError, AttributeError):
            private_folder(self.folder)
            if self._is_private():
                # In place: half an entry fails its checksum, and is only a miss.
                path = self.folder / (key + SUFFIX)
                size = path.write_bytes(zlib.compress(pickle.dumps(value), 1))
                # A trim reads every entry's size. By lot, many short processes share that cost.
                self._due |= random.random() < TRIMS_TO_FILL * size / MOST_BYTES

    def trim(self) -> None:
        """Now and then, drop the entries used longest ago until the rest fit with room to spare."""
        if not self._due:
            return
        self._due = False
        with suppress(OSError):  # another process may be trimming too
            entries = [(path.stat(), path) for path in self.folder.glob("*" + SUFFIX)]
            total = 0
            for stat, path in sorted(entries, key=lambda entry: -entry[0].st_mtime_ns):
                total += stat.st_size
                if total > TRIMMED_TO * MOST_BYTES:
                    path.unlink(missing_ok=True)

    def _is_private(self) -> bool:
        stat = self.folder.stat()
        return os.name == "nt" or (stat.st_uid == os.getuid() and not stat.st_mode & 0o077)
