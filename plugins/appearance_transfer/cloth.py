"""Fitting the warped pieces to a layout: where in the source each new pixel is to be read."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from wearwhere.core import Context
from wearwhere.core.imaging import (
    Area,
    area_around,
    borders,
    distance_to,
    grown,
    nearest_in,
    opened,
    outer_area,
    pixel_grid,
    softened,
    spread_nearest,
)
from wearwhere.hooks.figures import Piece, Section, Warp
from wearwhere.hooks.labels import Label
from wearwhere.plugins.appearance_transfer.bones import LEGS
from wearwhere.plugins.appearance_transfer.fields import read_at, stretch_to
from wearwhere.plugins.appearance_transfer.lifted import Lifted

# Labels that are cut from one cloth: the parser's borders between them need not be exact.
MATERIAL = np.arange(len(Label), dtype=np.uint8)
MATERIAL[[Label.OUTER, Label.DRESS, Label.SCARF]] = Label.TOP
MATERIAL[Label.SKIRT] = Label.BOTTOM
MATERIAL[[Label.LEGS, Label.HANDS]] = Label.SKIN
FRINGE = 1  # working pixels at a garment's edge that may hold what was behind it
OVERHANG = 4  # working pixels painted past a swatch: as far as its real edge may stray
SLIT = 3  # working pixels from its middle
STRETCH, SHRINK, SMOOTHNESS = 0.07, 0.025, 0.035  # metres


@dataclass(frozen=True, eq=False)
class Swatch:
    """One material of one piece over `area`: it paints `mask` from `lifted` at `field`.

    `real`, from 0 to 1, is where the source's own edge, at `edge_field`, stands for the mask's.
    """

    section: Section
    material: Label
    lifted: Lifted
    area: Area
    mask: np.ndarray
    field: np.ndarray
    edge_field: np.ndarray
    real: np.ndarray


class _Order(NamedTuple):
    """Over the piece's area: the materials that it paints, and what they may lie over."""

    piece: Piece
    material: Label
    lifted: Lifted
    painted: np.ndarray
    beneath: np.ndarray


def swatches(
    context: Context,
    warp: Warp,
    cloth: Lifted,
    flesh: Lifted,
    materials: np.ndarray,
    beneath: np.ndarray,
    metre: float,
) -> list[Swatch]:
    """Cover as much of `materials` (H, W) as the source really shows, from back to front.

    A swatch may end in its real edge over the mask `beneath` and the pieces before it, and cloth
    over any skin.
    """
    owner, orders = owners(warp, materials), []
    for number, piece in enumerate(warp.pieces, 1):
        whose = owner[piece.area]
        mine, skin = materials[piece.area] * (whose == number), materials[piece.area] == Label.SKIN
        under = beneath[piece.area] | ((whose > 0) & (whose < number))
        for material in map(Label, (np.flatnonzero(np.bincount(mine.ravel())[1:]) + 1).tolist()):
            lifted, over = (
                (flesh, under & ~skin) if material == Label.SKIN else (cloth, under | skin)
            )
            orders.append(_Order(piece, material, lifted, mine, over))
    cut = context.each(lambda order: _swatch(order, metre), orders)
    return [swatch for swatch in cut if swatch]


def owners(warp: Warp, materials: np.ndarray) -> np.ndarray:
    """Which piece, from 1, paints each pixel."""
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
    return owner


def _doubtful(piece: Piece) -> np.ndarray:
    """Labels of which the piece shows nothing at all, such as the skirt that a leg lies under."""
    shown = np.bincount(MATERIAL.take(piece.labels[piece.shown]), minlength=len(Label)) > 0
    return ~shown.take(MATERIAL.take(piece.labels))


def _swatch(order: _Order, metre: float) -> Swatch | None:
    piece, material, lifted, painted, beneath = order
    has = MATERIAL.take(piece.labels)
    wanted, cloth = painted == material, has == material
    inner = area_around(wanted | (cloth & grown(wanted, STRETCH * metre)), 2 * OVERHANG)
    wanted, cloth, field, beneath = wanted[inner], cloth[inner], piece.field[inner], beneath[inner]
    clean = cloth & piece.shown[inner]
    # Where the piece also paints what lies beside this material, their real border is kept.
    beside = (has == painted)[inner] & piece.shown[inner] & ~cloth
    # The matte knows the edge better than the labels do.
    solid, behind = lifted.sides(field)
    clear = ~solid & (behind & ~cloth | clean)
    clean = solid & (clean | behind & grown(clean, 3))
    cloth, beside = clean | (cloth & ~clear), beside & ~clear
    if material == Label.SKIN:  # where a sleeve or a hem ends, the edge is the cloth's
        beneath = beneath & ~grown(beside | (painted[inner] > 0) & ~wanted, 1)

    edge = borders(wanted.view(np.uint8)) & wanted
    free = grown(beneath & ~wanted, 1) & grown(clear, SHRINK * metre)
    at = stretch_to(cloth, edge, STRETCH * metre, SHRINK * metre * free, SMOOTHNESS * metre)
    field, clean, beside, clear = (read_at(each, at) for each in (field, clean, beside, clear))
    # A bare leg's outline is smooth, and a matte could only roughen it.
    leg = material == Label.SKIN and piece.section in (*LEGS[0], *LEGS[1], Section.LEGS)
    real = _real_edge(wanted, edge & (not leg), clean, clear, beneath)

    thinned = grown(clean | beside, -FRINGE) & clean
    clean = thinned if thinned.sum() > 0.3 * clean.sum() else clean
    if not clean.any():
        return None
    # Past the clean cloth, read from further inside it. Smoothly: the field is enlarged later.
    nearest, distance = nearest_in(clean)
    grid = pixel_grid(clean.shape)
    inward = grid.reshape(-1, 2).take(nearest, axis=0) - grid
    inward[beside & ~wanted] = 0
    shift = 1.4 * (1 - real**2 * (FRINGE + 3 - distance).clip(0, 1))
    at = grid + cv2.GaussianBlur(inward, (0, 0), 1) * shift[..., None]
    area = outer_area(inner, piece.area)
    # That smears a weave, and in a notch it reads what lay there. Beside a gap, quilting is better.
    gaps = wanted & ((distance > FRINGE + 3) | ~read_at(grown(clean | beside | clear, FRINGE), at))
    mask = wanted & (clean | ~grown(gaps, FRINGE + 3))
    if not mask.any():
        return None
    return Swatch(piece.section, material, lifted, area, mask, read_at(field, at), field, real)


def _real_edge(
    wanted: np.ndarray, edge: np.ndarray, clean: np.ndarray, clear: np.ndarray, beneath: np.ndarray
) -> np.ndarray:
    """From 0 to 1 along `wanted`'s `edge`: where `clean` cloth ends there, against `clear`."""
    if not clear.any() or not edge.any():
        return np.zeros(wanted.shape, np.float32)
    nearest, distance = nearest_in(edge)
    # In a slit, as between two legs, the matte is a row of specks.
    slits = clear & ~grown(opened(clear, SLIT), 2)
    in_the_way = ~(clean | clear) | ~(wanted | beneath) | slits
    # A corner may stray from the mask, but a whole stretch may not: it would end in a step.
    strays = np.maximum(distance_to(clean), distance_to(clear) - 1)
    along, side = edge.astype(np.float32), (4 * OVERHANG + 1,) * 2
    usual = cv2.blur(strays.clip(0, OVERHANG) * along, side) < OVERHANG / 3 * cv2.blur(along, side)
    good = usual & (strays < OVERHANG) & ~grown(in_the_way, 2)
    return softened(good.take(nearest) & (distance <= OVERHANG + 1), 0.8)
