"""The people of a photo as operations see them: each stage runs when it is first needed."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from wearwhere.core import Context, InputError
from wearwhere.core.imaging import (
    Box,
    Photo,
    Window,
    box_around,
    grow_box,
    intersect_boxes,
    join_boxes,
    spread_nearest,
)
from wearwhere.hooks.bodies import Fit, Raster
from wearwhere.hooks.labels import PUBLIC_LABEL, WORN_THINGS, Label, Labels, Parts, among
from wearwhere.hooks.people import Face, Joints, Person

RIVAL = 0.5  # a head smaller than this share of a person's is too far behind to share their pixels
QUALITY_SIZE = 320


@dataclass(eq=False)
class Subject:
    """`number` counts from 1, left to right; it is None for someone found only by pointing."""

    context: Context
    photo: Photo
    person: Person
    number: int | None
    company: list[Subject] = field(default_factory=list, repr=False)
    corrected: np.ndarray | None = None

    @cached_property
    def joints(self) -> Joints:
        joints: Joints = self.context.call("joints", photo=self.photo, person=self.person)
        return joints

    @cached_property
    def claim(self) -> Labels:
        """The parser's answer, which may overlap a neighbour's."""
        labels: Labels = self._perceive("clothing_labels")
        return labels

    @cached_property
    def parts(self) -> Parts:
        parts: Parts = self._perceive("body_parts")
        return parts

    @cached_property
    def face(self) -> Face:
        face: Face = self._perceive("face")
        return face

    @cached_property
    def neighbours(self) -> list[Subject]:
        """Those near enough to touch or hide this person."""
        box = self.claim.window.box_of(self.claim.index)
        return [
            other
            for other in self.company
            if other.person is not self.person
            and other.person.head.size > RIVAL * self.person.head.size
            and min(intersect_boxes(box, other.person.box)[2:]) > 0
        ]

    @cached_property
    def labels(self) -> Labels:
        """The user's corrected map, or else the claim less what a neighbour claims more surely."""
        if self.corrected is not None:
            return self._from_corrected(self.corrected)
        lost = self._neighbours_pixels(self.claim.window)
        return replace(self.claim, index=self.claim.index * ~lost) if lost.any() else self.claim

    @property
    def box(self) -> Box:
        """Around the person's mask."""
        index = self.labels.index
        return self.labels.window.box_of(index) if index.any() else self.person.box

    @cached_property
    def fit(self) -> Fit:
        fit: Fit = self.context.call(
            "fit",
            photo=self.photo,
            body=self.context.call("body_model"),
            joints=self.joints,
            labels=self.labels,
            parts=self.parts,
        )
        return fit

    @property
    def extent(self) -> Box:
        """Around the mask and the fitted mesh, within the photo."""
        return intersect_boxes(join_boxes(self.box, box_around(self.fit.points)), self.photo.box)

    def raster(self, window: Window) -> Raster:
        raster: Raster = self.context.call("rasterise", fit=self.fit, window=window)
        return raster

    @cached_property
    def fit_iou(self) -> float:
        """The drawn mesh against the person's mask, leaving out the pixels of accessories."""
        window = Window.over(self.extent, QUALITY_SIZE)
        labels = self.labels.on(window)
        counted = ~among(labels, WORN_THINGS)
        mesh, person = self.raster(window).mask & counted, (labels > 0) & counted
        return float((mesh & person).sum() / max((mesh | person).sum(), 1))

    def has_head_in(self, labels: np.ndarray) -> bool:
        """Whether a map (H, W) of the whole photo marks this person's head."""
        x, y = self.person.head.centre.clip(0, np.array(labels.shape[::-1]) - 1).astype(int)
        return bool(labels[y, x])

    def summary(self) -> dict[str, Any]:
        box = [round(value) for value in Window.over(self.box).box]
        return {"number": self.number, "box": box, "fit_iou": round(self.fit_iou, 3)}

    def __str__(self) -> str:
        who = f"person {self.number} of {len(self.company)}" if self.number else "as pointed at"
        return f"{who}, fit IoU {self.fit_iou:.2f}"

    def _perceive(self, hook: str) -> Any:
        return self.context.call(hook, photo=self.photo, person=self.person, joints=self.joints)

    def _neighbours_pixels(self, window: Window) -> np.ndarray:
        own = self.claim.certainty_on(window)
        lost = np.zeros(window.shape, bool)
        for claim in self.context.each(lambda other: other.claim, self.neighbours):
            lost |= claim.certainty_on(window) > own
        return lost

    def _from_corrected(self, public: np.ndarray) -> Labels:
        """A user's map has only the public labels, so the finer kinds are still the parser's."""
        if public.max() > Label.BAG or not public.any():
            raise InputError(
                f"{self.photo.name}: its label map must mark the person with labels 1 to "
                f"{Label.BAG}, and its largest value is {public.max()}"
            )
        whole = self.photo.window
        window = Window.over(grow_box(whole.box_of(public), 2), 1024)
        index = whole.carry(public, window).copy()
        parsed = self.claim.on(window)
        if any(other.has_head_in(public) for other in self.company if other.person != self.person):
            # A map of everyone, such as labels.png: each pixel goes to the nearest person.
            others = sum(o.claim.certainty_on(window) > 0 for o in self.company) > (parsed > 0)
            index *= spread_nearest(parsed > 0, (parsed > 0) | others)
            index *= ~self._neighbours_pixels(window)
        below = among(parsed, (Label.BOTTOM, Label.SKIRT, Label.DRESS))
        skirted = spread_nearest(below & (parsed != Label.BOTTOM), below)
        index[(index == Label.BOTTOM) & skirted] = Label.SKIRT
        finer = (PUBLIC_LABEL[parsed] == index) & (index != Label.BOTTOM)
        return Labels(np.where(finer, parsed, index), window)


def everyone(context: Context, photo: Photo, rough: bool = False) -> list[Subject]:
    """From left to right. `rough` is as in `Person`."""
    people: list[Person] = context.call("find_people", photo=photo, at=None)
    company: list[Subject] = []
    for number, person in enumerate(sorted(people, key=lambda person: person.head.x), 1):
        person = replace(person, rough=True) if rough else person
        company.append(Subject(context, photo, person, number, company))
    return company
