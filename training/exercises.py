"""Transfers whose right answer is known, each made from one photo.

The source is the photo bent out of shape, partly hidden, and fitted afresh from disturbed joints.
The target is the same person in someone else's layout. The answer is the photo itself.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from training import street
from training.work import kept
from wearwhere.core import Context, Host
from wearwhere.core.imaging import Photo, Window, intersect_boxes, pixel_grid, read_photo
from wearwhere.hooks.confidence import fit_score
from wearwhere.hooks.figures import Correspondence, Figure, Painting, Warp
from wearwhere.hooks.labels import ALL_SKIN, GARMENTS, Label, Labels, Parts, among
from wearwhere.hooks.people import Joints, Person
from wearwhere.hooks.staging import as_source, as_target
from wearwhere.hooks.subjects import Subject
from wearwhere.plugins.appearance_transfer.body_colours import transfer_body_colours

MOVED = GARMENTS | {Label.SHOES}
TWINS = {"complete_colours": "geodesic", "warp_layout": "stacked", "synthesise": "real-pixels"}
LEAST_FIT = 0.8  # as the paper prunes its photos by the fit's IoU


@dataclass(frozen=True, eq=False)
class Exercise:
    """`truth` is `target` in their own clothes."""

    source: Figure
    target: Figure
    truth: Figure

    def attempt(self, context: Context) -> tuple[np.ndarray, Painting, np.ndarray]:
        """The layout, painting and body colours that the context's plugins give."""
        pair = {"source": self.source, "target": self.target, "moved": MOVED}
        match, warp, layout = lay_out(context, self.source, self.target)
        colours = transfer_body_colours(context, self.source, self.target, match, MOVED)
        window = Window.over(intersect_boxes(self.target.window.box, self.target.photo.box))
        inputs = {"warp": warp, "layout": layout, "body_colours": colours, "window": window}
        return layout.index, context.call("synthesise", **pair, **inputs, seed=0), colours


class Exercises:
    """Of one split's well-fitted people. The same number always gives the same exercise."""

    def __init__(self, data: Path, work: Path, measuring: bool) -> None:
        self.host = Host(cache=False, use=TWINS)

        def well_fitted() -> list[street.Subject]:
            paths = tqdm(street.labelled_photos(data, measuring), "joints")
            people = [each for path in paths if (each := street.annotate(self.host, path))]
            good = [each for each in people if fit_score(figure_of(self.host, each)) >= LEAST_FIT]
            print(f"Kept {len(good)} of {len(people)} photos by their fit")
            return good

        self.people = kept(
            work / f"well-fitted-{'measuring' if measuring else 'training'}.pkl", well_fitted
        )

    def figure(self, number: int) -> Figure:
        return figure_of(self.host, self.people[number % len(self.people)])

    def __getitem__(self, number: int) -> Exercise:
        random = np.random.default_rng(number)
        truth, other = self.figure(number), self.figure(int(random.integers(len(self.people))))
        old = lay_out(self.host.context(), other, truth)[2].index
        # Skin that the other outfit bared was never photographed, so it counts as clothed.
        old = np.where(among(old, ALL_SKIN) & (old != truth.labels), np.uint8(Label.TOP), old)
        person = self.people[number % len(self.people)]
        pixels, labels, joints = _bent(truth.photo.pixels, person.labels, person.joints, random)
        subject = _subject(self.host, Photo(pixels), labels, joints, person)
        source = _hidden(as_source(subject, subject.photo), random)
        return Exercise(source, replace(truth, labels=old), truth)


def figure_of(host: Host, person: street.Subject) -> Figure:
    return as_target(_subject(host, read_photo(person.path), person.labels, person.joints, person))


def _subject(
    host: Host, photo: Photo, labels: np.ndarray, joints: Joints, person: street.Subject
) -> Subject:
    """With these labels in place of the parser's, and the fit's parts."""
    subject = Subject(host.context(), photo, Person(photo.box, person.head), 1)
    no_parts = Parts(np.zeros_like(labels), photo.window)
    vars(subject).update(joints=joints, claim=Labels(labels, photo.window), parts=no_parts)
    window = Window.over(subject.extent, 200)
    vars(subject).update(parts=Parts(subject.raster(window).parts, window))
    return subject


def lay_out(
    context: Context, source: Figure, target: Figure
) -> tuple[Correspondence, Warp, Labels]:
    pair = {"source": source, "target": target}
    match = context.call("correspondence", **pair)
    warp = context.call("warp_garments", **pair, correspondence=match, moved=MOVED)
    return match, warp, context.call("warp_layout", **pair, warp=warp, moved=MOVED, cut="source")


def _bent(
    pixels: np.ndarray, labels: np.ndarray, joints: Joints, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, Joints]:
    """The photo under a smooth warp, and its joints moved with it and then disturbed."""
    metre, strength = joints.pixels_per_metre, random.uniform(0.1, 1)
    knots = random.normal(0, 0.02 * metre * strength, (7, 5, 2)).astype(np.float32)
    shifts = cv2.resize(knots, labels.shape[::-1], interpolation=cv2.INTER_CUBIC)
    at = pixel_grid(labels.shape) + shifts
    moved = cv2.remap(
        shifts, joints.points[None].astype("f4"), None, 1, None, cv2.BORDER_REPLICATE
    )[0]
    points = joints.points - moved + random.normal(0, 0.015 * metre * strength, moved.shape)
    world = joints.world + random.normal(0, 0.03 * strength, joints.world.shape)
    return (
        cv2.remap(pixels, at, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE),
        cv2.remap(labels, at, None, cv2.INTER_NEAREST),
        Joints(points, world, joints.confidence),
    )


def _hidden(figure: Figure, random: np.random.Generator) -> Figure:
    """With a side, straps and bags lying over the clothes and limbs."""
    cover = np.zeros(figure.labels.shape, np.uint8)
    worn = among(figure.labels, MOVED | {Label.LEGS, Label.SKIN})
    spots = np.argwhere(worn)[:, ::-1]
    for _ in range(random.integers(1, 4)):
        start = spots[random.integers(len(spots))]
        end = start + random.normal(0, (0.08, 0.16)) * figure.metre
        thickness = round(random.uniform(0.03, 0.13) * figure.metre)
        cv2.line(cover, start.tolist(), end.astype(int).tolist(), 1, thickness)
    if random.random() < 0.3:
        edge, low = np.percentile(spots[:, 0], random.uniform(8, 25)), random.random() < 0.5
        far = np.percentile(spots[:, 0], random.uniform(75, 92))
        cover[:, slice(None, int(edge)) if low else slice(int(far), None)] = 1
    labels = np.where(worn & (cover > 0), np.uint8(Label.BAG), figure.labels)
    # The hidden pixels are spoiled too, or reading just past an edge would be rewarded.
    pixels = figure.photo.pixels.copy()
    spoiled = figure.window.carry(worn & (cover > 0), figure.photo.window)
    pixels[spoiled] = random.integers(256, size=3)
    return replace(figure, labels=labels, photo=Photo(pixels))
