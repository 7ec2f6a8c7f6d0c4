"""Fitting the warped pieces to a layout: where in the source each new pixel is to be read."""

from dataclasses import dataclass

import cv2
import numpy as np

from wearwhere.core import Context
from wearwhere.core.imaging import (
    Area,
    area_around,
    borders,
    grown,
    nearest_in,
    pixel_grid,
    spread_nearest,
)
from wearwhere.hooks.figures import Piece, Section, Warp
from wearwhere.hooks.labels import Label
from wearwhere.plugins.appearance_transfer.fields import read_at, stretch_to

# Labels that are cut from one cloth: the parser's borders between them need not be exact.
MATERIAL = np.arange(len(Label), dtype=np.uint8)
MATERIAL[[Label.OUTER, Label.DRESS, Label.SCARF]] = Label.TOP
MATERIAL[Label.SKIRT] = Label.BOTTOM
MATERIAL[[Label.LEGS, Label.HANDS]] = Label.SKIN
FRINGE = 1  # working pixels at a garment's edge that may hold what was behind it
OVERHANG = 2  # working pixels painted past a swatch, for its soft edge
STRETCH, SMOOTHNESS = 0.07, 0.04  # metres


@dataclass(frozen=True, eq=False)
class Swatch:
    """One material of one piece over `area`: it paints `mask` from the source at `field`."""

    section: Section
    material: Label
    area: Area
    mask: np.ndarray
    field: np.ndarray


def swatches(context: Context, warp: Warp, materials: np.ndarray, metre: float) -> list[Swatch]:
    """Cover as much of `materials` (H, W) as the source really shows, from back to front."""
    owner = np.zeros(materials.shape, np.uint8)
    for number, piece in enumerate(warp.pieces, 1):
        matches = (MATERIAL.take(piece.labels) == materials[piece.area]) & (piece.labels > 0)
        # A piece's guess at what was hidden does not displace another's real pixels nearby.
        owner[piece.area][matches & (piece.shown | ~_doubtful(piece))] = number
    for material in np.flatnonzero(np.bincount(materials.ravel())[1:]) + 1:
        area = area_around(materials == material)
        wanted = materials[area] == material
        np.copyto(
            owner[area], spread_nearest(owner[area], wanted & (owner[area] > 0)), where=wanted
        )
    wanted_of = []
    for number, piece in enumerate(warp.pieces, 1):
        mine = materials[piece.area] * (owner[piece.area] == number)
        present = np.flatnonzero(np.bincount(mine.ravel())[1:]) + 1
        wanted_of += [(piece, Label(int(material)), mine, metre) for material in present]
    return [swatch for swatch in context.each(lambda job: _swatch(*job), wanted_of) if swatch]


def _doubtful(piece: Piece) -> np.ndarray:
    """Labels of which the piece shows nothing at all, such as the skirt that a leg lies under."""
    shown = np.bincount(MATERIAL.take(piece.labels[piece.shown]), minlength=len(Label)) > 0
    return ~shown.take(MATERIAL.take(piece.labels))


def _swatch(piece: Piece, material: Label, painted: np.ndarray, metre: float) -> Swatch | None:
    """`painted` has the material wherever this piece is to paint."""
    has = MATERIAL.take(piece.labels)
    wanted, cloth = painted == material, has == material
    inner = area_around(wanted | (cloth & grown(wanted, STRETCH * metre)), 3 * OVERHANG)
    wanted, cloth, field = wanted[inner], cloth[inner], piece.field[inner]
    clean = cloth & piece.shown[inner]
    # Where the piece also paints what lies beside this material, their real border is kept.
    beside = (has == painted)[inner] & piece.shown[inner] & ~cloth
    if (wanted & ~grown(cloth, 2)).sum() > 0.02 * wanted.sum():
        edge = borders(wanted.view(np.uint8)) & wanted
        at = stretch_to(cloth, edge, STRETCH * metre, 0, SMOOTHNESS * metre)
        field, clean, beside = (read_at(each, at) for each in (field, clean, beside))
    thinned = grown(clean | beside, -FRINGE) & clean
    clean = thinned if thinned.sum() > 0.3 * clean.sum() else clean
    if not clean.any():
        return None
    # Past the clean cloth, read from further inside it. Smoothly: the field is enlarged later.
    nearest, distance = nearest_in(clean)
    grid = pixel_grid(clean.shape)
    inward = grid.reshape(-1, 2).take(nearest, axis=0) - grid
    inward[beside & ~wanted] = 0
    at = grid + 1.4 * cv2.GaussianBlur(inward, (0, 0), 1)
    area = tuple(
        slice(outer.start + part.start, outer.start + part.stop)
        for outer, part in zip(piece.area, inner, strict=True)
    )
    mask = wanted & (distance <= FRINGE + 3)
    if not mask.any():
        return None
    return Swatch(piece.section, material, (area[0], area[1]), mask, read_at(field, at))
