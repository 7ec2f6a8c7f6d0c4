"""Finding, by colour, the wisps, straps and shadows that lie just outside a thing's mask."""

import cv2
import numpy as np

from wearwhere.core.imaging import (
    area_around,
    closed,
    distance_to,
    grown,
    mean_nearby,
    nearest_in,
    opened,
    picked,
    spread_nearest,
    touching,
    without_specks,
)

SHADED = 0.72  # of the light
FAINT, CALM = 14, 3  # levels
BINS, RARE = 16, 0.04  # of each channel; a share of the cloth
NEXT_BINS = (np.abs(np.arange(BINS)[:, None] - np.arange(BINS)) <= 1).astype(np.float32)


def lookalikes(
    pixels: np.ndarray, thing: np.ndarray, ground: np.ndarray, reach: float
) -> np.ndarray:
    """Bits of the mask `ground` that run on from `thing` in its colour, and end within `reach`."""
    found = np.zeros_like(thing)
    if not thing.any():
        return found
    area = area_around(thing, 2 * reach)
    pixels, thing, ground = pixels[area], thing[area], ground[area]
    inner = grown(thing, -2)
    nearest, distance = nearest_in(inner | (thing & ~grown(inner, 4)))
    beside = ground & (distance < reach)
    theirs = picked(spread_nearest(cv2.medianBlur(pixels, 5), ground & (distance >= reach)), beside)
    own = pixels.reshape(-1, 3).take(nearest[beside], axis=0)
    colours = picked(pixels, beside).astype(np.float32)
    like, unlike = (np.abs(colours - other) @ np.ones(3, np.float32) for other in (own, theirs))
    alike = np.zeros_like(thing)
    alike[beside] = 3 * like + 60 < unlike
    # What runs on to the limit is a shadow, a kerb or a stripe, not a scrap.
    alike &= ~touching(alike, distance > reach - 2)
    found[area] = touching(alike, grown(thing, 2))
    return found


def wisps(pixels: np.ndarray, thing: np.ndarray, ground: np.ndarray, reach: float) -> np.ndarray:
    """Thin marks on a calm `ground`, within `reach` of `thing`, that lean toward its colour."""
    found = np.zeros_like(thing)
    inner = grown(thing, -2)
    if not inner.any() or not ground.any():
        return found
    area = area_around(thing, 2 * reach)
    pixels, ground = pixels[area], ground[area] & ~grown(thing[area], 2)
    nearest, distance = nearest_in(inner[area])
    beside = ground & (distance < reach)
    # Halved, since a wide median is slow.
    usual = cv2.medianBlur(spread_nearest(pixels[::2, ::2], ground[::2, ::2]), 5)
    usual = cv2.resize(usual, pixels.shape[1::-1])
    unlike = cv2.cvtColor(cv2.absdiff(pixels, usual), cv2.COLOR_RGB2GRAY)
    busy = mean_nearby(unlike, ground & ~beside, reach)
    edges = cv2.morphologyEx(
        cv2.cvtColor(usual, cv2.COLOR_RGB2GRAY), cv2.MORPH_GRADIENT, np.ones((3, 3))
    )
    marks = beside & (unlike > FAINT + 6 * busy + edges) & (busy > 0) & (busy < CALM)
    marks &= ~touching(marks, distance > reach - 2)
    own = pixels.reshape(-1, 3).take(nearest[marks], axis=0)
    mark, way = (each.astype(np.float32) - usual[marks] for each in (pixels[marks], own))
    found[area][marks] = (mark * way).sum(axis=1) > 0.5 * (mark * mark).sum(axis=1)
    return found


def shadows(pixels: np.ndarray, thing: np.ndarray, ground: np.ndarray, reach: float) -> np.ndarray:
    """Where the mask `ground`, within `reach` of `thing`, is much darker than further off."""
    found = np.zeros_like(thing)
    area = area_around(thing, 3 * reach)
    thing, ground = thing[area], ground[area]
    grey, distance = cv2.cvtColor(pixels[area], cv2.COLOR_RGB2GRAY), distance_to(thing)
    far = ground & (distance > reach)
    # Of a garment in two tones, the darker is no shadow.
    lit = mean_nearby(grey, far & (grey < 1.25 * mean_nearby(grey, far, 2 * reach)), 2 * reach)
    dark = ground & (distance < reach) & (mean_nearby(grey, ground, reach / 5) + 10 < SHADED * lit)
    found[area] = touching(dark, distance < 3)
    return found


def strangers(
    pixels: np.ndarray, thing: np.ndarray, ground: np.ndarray, reach: float
) -> np.ndarray:
    """Bits of `ground` within `reach` of `thing`, in colours that the rest lacks in any shade."""
    distance = distance_to(thing)
    near, far = ground & (distance < reach), ground & (distance > reach / 2)
    if not near.any() or not far.any():
        return np.zeros_like(thing)
    rare = np.zeros_like(thing)
    rare[near] = _shares(pixels, near, far) < RARE
    rare = without_specks(rare, 8)
    return touching(rare, distance < reach / 3) & ~touching(rare, distance > reach - 2)


def common_in(
    pixels: np.ndarray, marks: np.ndarray, sample: np.ndarray, least: float = 3 * RARE
) -> np.ndarray:
    """Those of the mask `marks` whose colours are usual in the mask `sample`."""
    found = np.zeros_like(marks)
    if marks.any() and sample.any():
        found[marks] = _shares(pixels, marks, sample) > least
    return found


def showing_through(
    pixels: np.ndarray, thing: np.ndarray, ground: np.ndarray, reach: float
) -> np.ndarray:
    """The parts of `thing` thinner than twice `reach` that are `ground`, as inside a handle."""
    found, area = np.zeros_like(thing), area_around(thing, 2 * reach)
    pixels, thing, ground = pixels[area], thing[area], ground[area]
    body = opened(thing, reach)
    thin = touching(thing, body) & ~body & grown(ground, reach)
    if body.any() and thin.any():
        own, theirs = (_shares(pixels, thin, each) for each in (body, ground))
        found[area][thin] = theirs > 5 * own + RARE
    return opened(found, 1)


def strands_of(
    pixels: np.ndarray, hair: np.ndarray, ground: np.ndarray, reach: float
) -> np.ndarray:
    """Bits of `ground` within `reach` of `hair`, in colours that it has and `ground` has not."""
    found, area = np.zeros_like(hair), area_around(hair, 3 * reach)
    # Blurred, or a knit has every colour.
    pixels, hair, ground = cv2.blur(pixels[area], (3, 3)), grown(hair[area], -2), ground[area]
    near = ground & grown(hair, reach)
    if near.any() and (far := ground & ~near).any():
        own, theirs = (_shares(pixels, near, each) for each in (hair, far))
        found[area][near] = own > 6 * theirs + RARE
        found[area] &= ~opened(found[area], reach / 4)  # wider, it is a collar
    return without_specks(found, 4)


def straps(pixels: np.ndarray, bag: np.ndarray, ground: np.ndarray, width: float) -> np.ndarray:
    """Long bands of `ground`, up to `width`, that run on from a whole `bag` in its colours."""
    found, bag = np.zeros_like(bag), without_specks(bag, (2.5 * width) ** 2)
    if bag.any() and ground.any():
        own, theirs = (_shares(pixels, ground, each) for each in (bag, ground))
        found[ground] = (own > 4 * theirs) & (theirs < 3 * RARE)
        found = closed(found, 1) & ground
    _, bands, stats, _ = cv2.connectedComponentsWithStats(touching(found, grown(bag, 3)).view("u1"))
    heights, areas = stats[:, cv2.CC_STAT_HEIGHT], stats[:, cv2.CC_STAT_AREA]
    slender = areas < heights * np.minimum(width, heights / 5)  # lettering is not
    return found & (bands > 0) & slender.take(np.asarray(bands, np.int32))


def _shares(pixels: np.ndarray, asked: np.ndarray, sampled: np.ndarray) -> np.ndarray:
    """For each pixel of the mask `asked`: the share of `sampled` that is like it, lit or shaded."""
    colours, sample = picked(pixels, asked), picked(pixels, sampled)
    sample = sample[:: len(sample) // 3000 + 1]
    bins = np.concatenate([_bins(sample, light) for light in (1, 0.8, 0.6)])
    counts = np.bincount(bins, minlength=BINS**3).reshape(BINS, BINS, BINS).astype(np.float32)
    for _ in range(3):  # with the next bin each way
        counts = counts.transpose(1, 2, 0) @ NEXT_BINS
    return counts.take(_bins(colours, 1)) / len(sample)


def _bins(colours: np.ndarray, light: float) -> np.ndarray:
    table = (np.sqrt(np.arange(256) / 256) * BINS * light).astype(np.uint16)
    red, green, blue = table.take(colours).T
    return np.asarray(red + BINS * (green + BINS * blue))
