"""What the shared code needs of an editor."""

from __future__ import annotations

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

Box = tuple[int, int, int, int]
Note = dict[str, Any]
WHOLE = "whole"  # the key of an image as it is seen, all layers together
GUIDE_OPACITY = 0.6


class Picture(ABC):
    """A layer, or a whole image. Its `key` lasts, within its document, across saving."""

    key: str
    name: str
    document: object
    document_name: str
    group: Picture | None
    visible: bool

    @property
    def title(self) -> str:
        return f"{self.document_name}: {self.name}"

    def is_same(self, other: object) -> bool:
        return isinstance(other, Picture) and (self.document, self.key) == (
            other.document,
            other.key,
        )

    @abstractmethod
    def box(self) -> Box:
        """On its canvas, which it may overhang."""

    @abstractmethod
    def selection(self) -> Box | None:
        """Around its document's selection."""

    @abstractmethod
    def note(self) -> Note | None:
        """What was stored with it, if it is a result's group."""

    @abstractmethod
    def export(self, path: Path, box: Box, labels: bool) -> dict[str, Any]:
        """Write raw RGBA or BGRA, and say how, as `serve` wants it. `labels` are plain sRGB."""

    @abstractmethod
    def add_result(
        self,
        name: str,
        layers: list[dict[str, Any]],
        note: Note,
        replaced: Picture | None,
        hidden: list[Picture],
    ) -> None:
        """Put a group of `layers` above this, in one undo step, and store `note` with it.

        The note gains "layers": the new layers' boxes by key.
        """


class Editor(ABC):
    @abstractmethod
    def pictures(self) -> list[Picture]:
        """Every open image and each of its layers, from the top down."""

    @abstractmethod
    def new_image(self, width: int, height: int) -> Picture:
        """An empty one, shown to the user."""

    @abstractmethod
    def offer_palette(self, name: str, legend: list[tuple[str, list[int]]]) -> None:
        """Make these named colours available to paint with."""
