"""The description. It is loaded for `--help`, so the work is in another module."""

from wearwhere.core import Kind, Operation, Parameter, deferred, hookimpl
from wearwhere.hooks.legend import person_options

GARMENTS = ("top", "outer", "bottom", "dress", "shoes", "headwear")


@hookimpl
def operations() -> list[Operation]:
    parameters = (
        Parameter("photo", Kind.EDITED_PHOTO, "the photo"),
        Parameter("garments", Kind.CHOICES, "what to dye", "top,outer,dress", GARMENTS),
        Parameter(
            "hue", Kind.NUMBER, "in degrees: 0 red, 120 green, 240 blue", 210, limits=(0, 360)
        ),
        Parameter("saturation", Kind.NUMBER, "from 0, grey, to 1", 0.6),
        *person_options("photo", "who", "labels"),
    )
    return [
        Operation(
            "recolour",
            "Dye a garment, and keep its folds.",
            deferred(f"{__package__}.dye:recolour"),
            parameters,
        )
    ]
