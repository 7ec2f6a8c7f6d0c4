"""What the multi-conditioning rendering network is shown: six part crops, and a label map."""

import cv2
import numpy as np

from wearwhere.core.imaging import area_around, grown, hull_of, points_of
from wearwhere.hooks.labels import ALL_SKIN, Label, among

PIXELS_PER_METRE = 96
STRIDE = 16
CROP = 32
PARTS = (
    {Label.HAIR, Label.HEADWEAR},
    {Label.FACE},
    {Label.TOP, Label.OUTER, Label.DRESS, Label.SCARF},
    {Label.BOTTOM, Label.SKIRT, Label.BELT},
    ALL_SKIN,
    {Label.SHOES},
)
FINER = (
    {Label.LEGS},
    {Label.HANDS},
    {Label.OUTER},
    {Label.SKIRT, Label.DRESS},
    {Label.BAG, Label.ACCESSORIES},
)
# The label map's channels: the parts, finer kinds, the face's hull, and the whole person.
CHANNELS = len(PARTS) + len(FINER) + 2


def part_crops(pixels: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """(6, CROP, CROP, 4) uint8: each part's tight box as RGBA, empty if it does not show."""
    crops = np.zeros((len(PARTS), CROP, CROP, 4), np.uint8)
    for crop, part in zip(crops, PARTS, strict=True):
        mask = grown(among(labels, part), -1)
        if mask.any():
            area = area_around(mask)
            opaque = cv2.cvtColor(pixels[area], cv2.COLOR_RGB2RGBA)
            cut = cv2.copyTo(opaque, mask[area].astype(np.uint8))
            crop[:] = cv2.resize(cut, (CROP, CROP), interpolation=cv2.INTER_AREA)
    return crops


def label_planes(labels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """(height, width, CHANNELS) uint8 for `size` (width, height): each kind's share of a pixel."""
    hull = hull_of(points_of(labels == Label.FACE), labels.shape)
    masks = [*(among(labels, kind) for kind in (*PARTS, *FINER)), hull, labels > 0]
    return np.dstack(
        [cv2.resize(m * np.uint8(255), size, interpolation=cv2.INTER_AREA) for m in masks]
    )
