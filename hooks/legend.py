"""The labels of users' files, by name and colour. Operations list them without importing NumPy."""

from wearwhere.core import Kind, Parameter

LEGEND = (
    ("background", (0, 0, 0)),
    ("hair", (128, 64, 0)),
    ("face", (255, 208, 160)),
    ("skin", (255, 144, 112)),
    ("top", (224, 32, 32)),
    ("bottom", (32, 64, 224)),
    ("legs", (255, 240, 80)),
    ("shoes", (0, 208, 208)),
    ("dress", (208, 0, 208)),
    ("accessories", (255, 255, 255)),
    ("outer", (32, 160, 32)),
    ("headwear", (128, 0, 255)),
    ("bag", (255, 128, 0)),
)


def person_options(photo: str, pick: str, labels: str) -> tuple[Parameter, Parameter]:
    """The parameters, named `pick` and `labels`, that every `photo` with a person to use has."""
    who = f"who in {photo.upper()}: a number from the left, point or box (default: most prominent)"
    corrected = f"a corrected label map of {photo.upper()}, as analyze writes it"
    return (
        Parameter(pick, Kind.PERSON, who, of=photo),
        Parameter(labels, Kind.LABEL_MAP, corrected, of=photo, legend=LEGEND),
    )
