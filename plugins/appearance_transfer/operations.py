"""The descriptions of `transfer` and `demo`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from wearwhere.core import Context, Kind, Operation, Parameter, hookimpl

if TYPE_CHECKING:
    from wearwhere.core import Result

PARTS = (
    "outfit",
    "top",
    "outer",
    "bottom",
    "shoes",
    "headwear",
    "accessories",
    "hair",
    "face",
    "skin",
    "all",
)
HARMONIZE = 0.5


def _about(role: str) -> tuple[Parameter, Parameter]:
    who = f"who in the {role}: a number from the left, a point or a box (default: most prominent)"
    labels = f"a corrected label map of the {role}, as analyze writes it"
    return (
        Parameter(f"{role}_person", Kind.PERSON, who, of=role),
        Parameter(f"{role}_labels", Kind.LABEL_MAP, labels, of=role),
    )


@hookimpl
def operations() -> list[Operation]:
    parameters = (
        Parameter("source", Kind.PHOTO, "the photo that has the clothes"),
        Parameter("target", Kind.EDITED_PHOTO, "the photo of the person to dress"),
        Parameter("parts", Kind.CHOICES, "what to move, one or more", "outfit", PARTS),
        Parameter("cut", Kind.CHOICE, "whose outline", "auto", ("auto", "source", "target")),
        Parameter(
            "harmonize", Kind.NUMBER, "how far cloth takes the target's light, 0 to 1", HARMONIZE
        ),
        Parameter(
            "both", Kind.SWITCH, "also dress SOURCE in TARGET's clothes, as OUT-reverse", False
        ),
        *_about("source"),
        *_about("target"),
    )
    return [
        Operation("transfer", "Dress TARGET in SOURCE's clothes.", _transfer, parameters),
        Operation("demo", "Run transfer on two public-domain portraits.", _demo),
    ]


def _transfer(context: Context, **arguments: Any) -> Result:
    from wearwhere.plugins.appearance_transfer.transfer import transfer

    return transfer(context, **arguments)


def _demo(context: Context) -> Result:
    from wearwhere.core.imaging import read_photo

    source, target = (read_photo(context.models.path(n)) for n in ("astronaut", "grace-hopper"))
    return _transfer(
        context, source=source, target=target, parts=("outfit",), cut="auto", harmonize=HARMONIZE
    )
