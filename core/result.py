"""What operations return."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from wearwhere.core.context import Trace
from wearwhere.core.errors import InputError
from wearwhere.core.imaging import Layer, Photo, flatten
from wearwhere.core.imaging.write import encode_edit
from wearwhere.core.outputs import check_image, save_files

SUMMARY_VERSION = 1


class Result(ABC):
    """`details` is the operation's own account, fit for JSON, and `notes` the same in words."""

    def __init__(self, details: Mapping[str, Any], notes: Sequence[str]) -> None:
        self.details = dict(details)
        self.notes = list(notes)
        self.finish(Trace(), [])

    def finish(self, trace: Trace, inputs: list[Path]) -> None:
        """Record the run that made this. The host calls it."""
        self.warnings = trace.warnings
        self.plugins = dict(sorted(trace.plugins.items()))
        self.stages = trace.stages
        self._inputs = inputs

    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        run = {"warnings": self.warnings, "plugins": self.plugins}
        return {"version": SUMMARY_VERSION, **self.details, **run}

    @property
    @abstractmethod
    def image(self) -> np.ndarray:
        """(H, W, 3) RGB, or RGBA for a transparent photo, at the photo's size."""

    @abstractmethod
    def save(self, path: str | PathLike[str]) -> list[Path]:
        """Write the result, and say where."""


class Edit(Result):
    """`layers`, from the bottom up, over the untouched `original`.

    `companions` are further pictures by name, which are saved beside this one as OUT-NAME.
    """

    def __init__(
        self,
        original: Photo,
        layers: Sequence[Layer],
        details: Mapping[str, Any] | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        super().__init__(details or {}, notes)
        self.original = original
        self.layers = list(layers)
        self.companions: dict[str, Edit] = {}

    @cached_property
    def image(self) -> np.ndarray:
        return self.flattened().stored

    def flattened(self) -> Photo:
        """The result as a photo, made afresh and not kept."""
        return Photo(flatten(self.original.stored, self.layers), metadata=self.original.metadata)

    def summary(self) -> dict[str, Any]:
        layers = [{"name": layer.name, "box": list(layer.box)} for layer in self.layers]
        companions = {name: edit.details for name, edit in self.companions.items()}
        return {**super().summary(), "layers": layers, **companions}

    def save(self, path: str | PathLike[str]) -> list[Path]:
        """Write the picture in the format that the suffix names. `.ora` keeps the layers."""
        path = Path(path)
        check_image(path, self._inputs)
        edits = {path.with_stem(f"{path.stem}-{name}"): e for name, e in self.companions.items()}
        edits = {path: self, **edits}
        try:
            files = {
                each.name: encode_edit(path.suffix.lower(), edit.image, edit.original, edit.layers)
                for each, edit in edits.items()
            }
        except (OSError, ValueError) as error:  # such as a photo too wide for WebP
            raise InputError(f"{path}: cannot encode it: {error}") from error
        save_files(path.parent, files, self._inputs)
        return list(edits)


class Report(Result):
    """A picture to look at, and a folder of files.

    `files()` gives their contents by relative name. `replaces` are patterns for files that an
    earlier report in the same folder may have had and this one has not.
    """

    def __init__(
        self,
        picture: np.ndarray,
        files: Callable[[], Mapping[str, bytes]],
        details: Mapping[str, Any],
        notes: Sequence[str] = (),
        replaces: Sequence[str] = (),
    ) -> None:
        super().__init__(details, notes)
        self._picture, self._files, self._replaces = picture, files, replaces

    @property
    def image(self) -> np.ndarray:
        return self._picture

    def save(self, path: str | PathLike[str]) -> list[Path]:
        save_files(Path(path), self._files(), self._inputs, self._replaces)
        return [Path(path)]
