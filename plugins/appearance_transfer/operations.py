"""The descriptions of `transfer` and `demo`."""

from typing import TYPE_CHECKING

from wearwhere.core import Context, Kind, Operation, Parameter, deferred, hookimpl
from wearwhere.hooks.legend import person_options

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
_transfer = deferred(f"{__package__}.transfer:transfer")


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
        Parameter(
            "stance",
            Kind.CHOICE,
            "whose feet and knees; target also holds the arms still",
            "auto",
            ("auto", "target"),
        ),
        *person_options("source", "source_person", "source_labels"),
        *person_options("target", "target_person", "target_labels"),
    )
    return [
        Operation("transfer", "Dress TARGET in SOURCE's clothes.", _transfer, parameters),
        Operation("demo", "Run transfer on two public-domain portraits.", _demo),
    ]


def _demo(context: Context) -> Result:
    from wearwhere.core.imaging import read_photo

    source, target = (read_photo(context.models.path(n)) for n in ("astronaut", "grace-hopper"))
    return _transfer(
        context, source=source, target=target, parts=("outfit",), cut="auto", harmonize=HARMONIZE
    )
