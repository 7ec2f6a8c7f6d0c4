"""Parting two shoes that touch: the network against its twin.

One foot of each measuring photo is slid behind the other, and the picture is analysed afresh.
"""

from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from benchmarks.common import options, report_against_twin
from training.street import Subject, annotate, labelled_photos
from training.train_shoes import apart
from wearwhere.core import Host
from wearwhere.core.imaging import (
    Photo,
    blend,
    grown,
    pixel_grid,
    points_of,
    read_photo,
    softened,
    spread_smoothly,
)
from wearwhere.hooks.choice import choose
from wearwhere.hooks.labels import Label, among
from wearwhere.hooks.people import Joint
from wearwhere.hooks.staging import as_source
from wearwhere.plugins.appearance_transfer.bones import FEET
from wearwhere.plugins.appearance_transfer.pattern import Pattern

GAPS = (0.03, 0.06)  # metres between the two shoes' middles


def pushed_together(subject: Subject, gap: float) -> tuple[Photo, np.ndarray]:
    """The picture, and a map of it with 1 on the nearer shoe and 2 on the further."""
    pixels, shod = read_photo(subject.path).pixels, subject.labels == Label.SHOES
    far, near = sorted(apart(subject), key=lambda leg: points_of(leg & shod)[:, 1].max())
    (x, y), (goal, _) = (points_of(leg & shod).mean(axis=0) for leg in (far, near))
    knees = subject.joints.points[[Joint.LEFT_KNEE, Joint.RIGHT_KNEE], 1].mean()
    slide = goal - x - np.sign(goal - x) * gap * subject.joints.pixels_per_metre
    at = pixel_grid(far.shape)
    low = at[..., 1] > knees
    at[..., 0] -= slide * ((at[..., 1] - knees) / (y - knees)).clip(0, 1)
    moved, leg, shoe = (
        cv2.remap(each.astype(np.uint8), at, None, cv2.INTER_NEAREST)
        for each in (pixels, far & low, far & shod)
    )
    ground = spread_smoothly(pixels, ~grown(subject.labels > 0, 3)).astype(np.uint8)
    picture = blend(pixels, ground, softened(grown(far, 3) & low & ~near, 0.5))
    picture = blend(picture, moved, softened((leg > 0) & ~near, 0.5))
    return Photo(picture), np.where(near, near & shod, 2 * shoe).astype(np.uint8)


def misplaced(host: Host, photo: Photo, truth: np.ndarray) -> list[float]:
    """For each plugin: the share of the shoes that is not with its own, left and right aside."""
    figure, shares = as_source(choose(host.context(), photo, None), photo), []
    truth = photo.window.carry(truth, figure.window) * (figure.labels == Label.SHOES)
    for plugin in ("narrows", "shoe-net"):
        sections = Pattern(host.context({"part_feet": plugin}), figure).sections[truth > 0]
        wanted, shod = truth[truth > 0] == 1, among(sections, FEET)
        shares.append(1 - max((shod & ((sections == foot) == wanted)).mean() for foot in FEET))
    return shares


def main(data: Path, out: Path) -> None:
    host = Host(cache=out / "cache")
    found = (annotate(host, path) for path in tqdm(labelled_photos(data, measuring=True)))
    subjects = [each for each in found if each and apart(each)]
    scenes = (pushed_together(subject, gap) for subject in subjects for gap in GAPS)
    report_against_twin("shoes", [misplaced(host, *scene) for scene in scenes])


if __name__ == "__main__":
    main(**vars(options(__doc__)))
