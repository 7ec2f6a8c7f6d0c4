"""The model store: pretrained files, fetched once from their publishers and checked by SHA-256."""

import os
import subprocess
import sys
import threading
import zipfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

import platformdirs

from wearwhere.core.errors import ModelError
from wearwhere.core.files import SCRATCH, scratch_folder, sha256_of, written_whole
from wearwhere.core.manifest import ModelEntry


def default_model_folder() -> Path:
    named = os.environ.get("WEARWHERE_MODELS")
    return Path(named) if named else platformdirs.user_data_path("wearwhere") / "models"


class ModelStore:
    def __init__(
        self,
        entries: Mapping[str, ModelEntry],
        folder: Path,
        progress: Callable[[str], None],
    ) -> None:
        self.entries = entries
        self.folder = folder
        self._progress = progress
        self._verified: set[str] = set()
        self._busy = threading.RLock()  # so that two stages do not fetch or build one file twice

    def location(self, name: str) -> Path:
        """Where the model is kept, or is to be put by hand."""
        return self.folder / (name + PurePosixPath(self.entries[name].file).suffix)

    def is_ready(self, name: str) -> bool:
        path = self.location(name)
        pinned = self.entries[name].sha256
        if name not in self._verified and path.is_file() and sha256_of(path) == pinned:
            self._verified.add(name)
        return name in self._verified

    def path(self, name: str) -> Path:
        """The model's file, fetched first if it is missing or damaged."""
        with self._busy:
            if not self.is_ready(name):
                self._download(self.entries[name])
        return self.location(name)

    def bytes_fetched(self) -> int:
        """So far, by any download that is under way."""
        with suppress(OSError):
            return sum(file.stat().st_size for file in self.folder.glob(f"{SCRATCH}*/**/*"))
        return 0

    def derived(self, name: str, suffix: str, build: Callable[[Path, Path], None]) -> Path:
        """A file that `build(model, output)` makes once from a model. Version it in `suffix`."""
        path = self.folder / f"{name}-{self.entries[name].sha256[:8]}-{suffix}"
        digest = path.with_name(f"{path.name}.sha256")
        with self._busy:
            if path.name not in self._verified and not _matches(path, digest):
                model = self.path(name)
                self._progress(f"Preparing the model {name} (first use only)")
                try:
                    with written_whole(path) as partial, written_whole(digest) as noted:
                        build(model, partial)
                        noted.write_text(sha256_of(partial))
                except OSError as error:
                    cause = f"{self.folder}: {error.strerror}"
                    raise ModelError(f"could not prepare the model {name} in {cause}") from error
            self._verified.add(path.name)
        return path

    def _download(self, entry: ModelEntry) -> None:
        origin = entry.huggingface or entry.wheel
        self._progress(f"Downloading the model {entry.name} from {origin}")
        try:
            self._fetch(entry)
        except Exception as error:  # the hub's client alone raises from three libraries
            cause = (str(error).strip() or type(error).__name__).splitlines()[0]
            raise ModelError(
                f"could not download the model {entry.name} ({cause}). To supply it yourself, save "
                f"{entry.file} from {origin} as {self.location(entry.name)}, or name a folder that "
                "holds it with --models or WEARWHERE_MODELS"
            ) from error

    def _fetch(self, entry: ModelEntry) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with scratch_folder(self.folder) as scratch:
            if entry.huggingface:
                from huggingface_hub import hf_hub_download

                fetched = hf_hub_download(entry.huggingface, entry.file, local_dir=scratch)
                self._keep(entry, Path(fetched))
                return
            with zipfile.ZipFile(_download_wheel(entry.wheel, scratch)) as wheel:
                for sibling in self.entries.values():
                    if sibling.wheel == entry.wheel:
                        self._keep(sibling, Path(wheel.extract(sibling.file, scratch)))

    def _keep(self, entry: ModelEntry, fetched: Path) -> None:
        if sha256_of(fetched) != entry.sha256:
            raise ModelError(f"{entry.file} does not match its pinned SHA-256")
        os.replace(fetched, self.location(entry.name))
        self._verified.add(entry.name)


def _matches(path: Path, digest: Path) -> bool:
    return path.is_file() and digest.is_file() and sha256_of(path).encode() == digest.read_bytes()


def _download_wheel(requirement: str, folder: Path) -> Path:
    # Through pip, so that the user's index settings hold. The wheel is only unzipped, so one
    # build serves every machine and Python, and the pinned ones have none for newer Pythons.
    command = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
    command += ["--python-version=3.11", "--platform=manylinux_2_28_x86_64"]
    command += ["--platform=manylinux2014_x86_64"]
    command += ["--disable-pip-version-check", "--dest", str(folder), "--", requirement]
    shown = sys.stderr if sys.stderr.isatty() else subprocess.DEVNULL  # pip's progress bar
    here = {**os.environ, "TMPDIR": str(folder)}  # where its progress can be seen
    done = subprocess.run(
        command,
        env=here,
        stdin=subprocess.DEVNULL,
        stdout=shown,
        stderr=subprocess.PIPE,
        text=True,
        check=False,
    )
    if done.returncode:
        raise ModelError(done.stderr.strip().rpartition("\n")[2])
    return next(folder.glob("*.whl"))
