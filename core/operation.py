"""An operation's one description, from which its command and its Python call are made."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wearwhere.core.result import Result

Pick = int | tuple[float, ...]
"""Something in a photo: its number from 1, a point (x, y), or a box (x, y, width, height)."""


class Kind(Enum):
    """What a parameter holds, and so what `run` receives for it."""

    PHOTO = "photo"  # a `Photo`
    EDITED_PHOTO = "edited photo"  # a `Photo`, on which the result is made
    PERSON = "person"  # a `Pick` in the photo that `of` names
    LABEL_MAP = "label map"  # (H, W) uint8, the size of the photo that `of` names
    CHOICE = "choice"  # one of `choices`
    CHOICES = "choices"  # a tuple of one or more of `choices`
    SWITCH = "switch"  # True or False
    NUMBER = "number"  # a float within `limits`


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    help: str
    default: object = None
    choices: tuple[str, ...] = ()
    limits: tuple[float, float] = (0, 1)
    of: str = ""

    @property
    def required(self) -> bool:
        return self.kind in (Kind.PHOTO, Kind.EDITED_PHOTO)


@dataclass(frozen=True)
class Operation:
    """`run(context, **arguments)` returns an `Edit`, or a `Report` where `saves_folder` is set."""

    name: str
    summary: str
    run: Callable[..., Result]
    parameters: tuple[Parameter, ...] = ()
    saves_folder: bool = False
