"""The description of `analyze` and `labels`."""

from wearwhere.core import Kind, Operation, Parameter, deferred, hookimpl
from wearwhere.hooks.legend import person_options


@hookimpl
def operations() -> list[Operation]:
    analyzing = "Find everyone in a photo, with their labels, joints and fitted bodies."
    labelling = "Paint one person's label map, to mend or to draw on."
    photo = Parameter("photo", Kind.PHOTO, "the photo to look at")
    who = person_options("photo", "who", "")[0]
    return [
        Operation(
            "analyze",
            analyzing,
            deferred(f"{__package__}.analyze:analyze"),
            (photo,),
            saves_folder=True,
        ),
        Operation(
            "labels", labelling, deferred(f"{__package__}.label_map:label_map"), (photo, who)
        ),
    ]
