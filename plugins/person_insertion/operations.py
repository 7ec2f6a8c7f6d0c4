"""The descriptions of `insert`, `repose` and `draw`."""

from wearwhere.core import Kind, Operation, Parameter, deferred, hookimpl
from wearwhere.hooks.legend import LEGEND, person_options

MOST_CANDIDATES = 24


@hookimpl
def operations() -> list[Operation]:
    who = person_options("person", "who", "labels")
    inserting = (
        Parameter("person", Kind.PHOTO, "a photo of the person to add"),
        Parameter("scene", Kind.EDITED_PHOTO, "the photo to add them to"),
        Parameter(
            "box", Kind.BOX, "where they stand, in pixels (default: a likely place)", of="scene"
        ),
        Parameter(
            "order", Kind.CHOICE, "before or behind the others", "auto", ("auto", "front", "back")
        ),
        Parameter(
            "pose",
            Kind.CHOICE,
            "their own pose, or one that suits the scene",
            "auto",
            ("auto", "keep", "scene"),
        ),
        Parameter("harmonize", Kind.NUMBER, "how far they take the scene's light, 0 to 1", 1),
        Parameter(
            "candidates",
            Kind.COUNT,
            "make a sheet of this many proposals, numbered by seed",
            limits=(1, MOST_CANDIDATES),
        ),
    )
    person = Parameter("person", Kind.EDITED_PHOTO, "the photo of the person")
    pose = Parameter(
        "pose", Kind.PHOTO_OR_JSON, "a photo of the new pose, or OpenPose JSON in PERSON's pixels"
    )
    layout = Parameter(
        "layout",
        Kind.LABEL_MAP,
        "a label map of PERSON's size, as indices or in the labels' colours",
        of="person",
        legend=LEGEND,
        needed=True,
    )
    return [
        Operation(name, summary, deferred(f"{__package__}.{name}:{name}"), (*parameters, *who))
        for name, summary, parameters in (
            ("insert", "Add PERSON to SCENE.", inserting),
            ("repose", "Put PERSON in a new pose.", (person, pose)),
            ("draw", "Render PERSON into a painted label map.", (person, layout)),
        )
    ]
