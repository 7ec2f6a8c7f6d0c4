"""The description of `analyze`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from wearwhere.core import Context, Kind, Operation, Parameter, hookimpl

if TYPE_CHECKING:
    from wearwhere.core import Result


@hookimpl
def operations() -> list[Operation]:
    summary = "Find everyone in a photo, with their labels, joints and fitted bodies."
    photo = Parameter("photo", Kind.PHOTO, "the photo to look at")
    return [Operation("analyze", summary, _analyze, (photo,), saves_folder=True)]


def _analyze(context: Context, **arguments: Any) -> Result:
    from wearwhere.plugins.perception.analyze import analyze

    return analyze(context, **arguments)
