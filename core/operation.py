"""An operation's one description, from which every way of calling it is made."""

import pkgutil
import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wearwhere.core.result import Result

COMMANDS = ("score", "batch", "compare", "serve", "bridge", "plugins", "doctor")
RESERVED = (
    "context",
    "operation",
    "output",
    "use",
    "seed",
    "steps",
    "json",
    "help",
    "manifest",
    "models",
    "no_cache",
    "device",
)

Pick = int | tuple[float, ...]
"""Something in a photo: its number from 1, a point (x, y), or a box (x, y, width, height)."""


class Kind(Enum):
    """What a parameter holds, and so what `run` receives for it."""

    PHOTO = "photo"  # a `Photo`
    EDITED_PHOTO = "edited photo"  # a `Photo`, on which the result is made
    PERSON = "person"  # a `Pick` in the photo that `of` names
    LABEL_MAP = "label map"  # (H, W) uint8, the size of the photo that `of` names
    BOX = "box"  # (x, y, width, height), at least partly on the photo that `of` names
    PHOTO_OR_JSON = "photo or JSON"  # a `Photo`, or a `Document`
    CHOICE = "choice"  # one of `choices`
    CHOICES = "choices"  # a tuple of one or more of `choices`
    SWITCH = "switch"  # True or False
    NUMBER = "number"  # a float within `limits`
    COUNT = "count"  # an int within `limits`


FILE_KINDS = (Kind.PHOTO, Kind.EDITED_PHOTO, Kind.LABEL_MAP, Kind.PHOTO_OR_JSON)


@dataclass(frozen=True)
class Document:
    """The `content` of a JSON file, or what was given in Python in its place."""

    name: str
    content: object


@dataclass(frozen=True)
class Parameter:
    """A label map's `legend` gives each label's name and RGB colour, in which it may be painted."""

    name: str
    kind: Kind
    help: str
    default: object = None
    choices: tuple[str, ...] = ()
    limits: tuple[float, float] = (0, 1)
    of: str = ""
    legend: tuple[tuple[str, tuple[int, int, int]], ...] = ()
    needed: bool = False  # photos always are

    @property
    def required(self) -> bool:
        return self.needed or self.kind in (Kind.PHOTO, Kind.EDITED_PHOTO, Kind.PHOTO_OR_JSON)


def deferred(name: str) -> Callable[..., Result]:
    """The function "module:function", imported at its first call, so that `--help` stays quick."""
    return lambda context, **arguments: pkgutil.resolve_name(name)(context, **arguments)


@dataclass(frozen=True)
class Operation:
    """`run(context, **arguments)` returns an `Edit`, or a `Report` where `saves_folder` is set."""

    name: str
    summary: str
    run: Callable[..., Result]
    parameters: tuple[Parameter, ...] = ()
    saves_folder: bool = False

    def fault(self) -> str:
        """What would keep a command or a dialog from being made of this, if anything."""
        if not re.fullmatch(r"[a-zA-Z][\w-]*", self.name, re.ASCII) or self.name in COMMANDS:
            return "its name is taken, or is not letters, digits and '-'"
        names = [parameter.name for parameter in self.parameters]
        for each in self.parameters:
            if not each.name.isidentifier() or each.name in RESERVED or names.count(each.name) > 1:
                return f"'{each.name}' cannot name a parameter"
            if each.kind in (Kind.PERSON, Kind.LABEL_MAP, Kind.BOX) and each.of not in names:
                return f"'of' of {each.name} must name a photo"
        return ""

    def described(self) -> dict[str, Any]:
        """Fit for JSON."""
        parameters = [
            {**vars(each), "kind": each.kind.value, "required": each.required}
            for each in self.parameters
        ]
        for parameter in parameters:
            del parameter["needed"]
        return {
            "name": self.name,
            "summary": self.summary,
            "parameters": parameters,
            "saves_folder": self.saves_folder,
        }
