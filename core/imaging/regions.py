"""Masks: growing, cleaning, and spreading values across them. Masks are boolean (H, W)."""

from collections.abc import Iterator

import cv2
import numpy as np

from wearwhere.core.imaging.window import Area, area_around, area_of, grow_box, outer_area


def distance_to(mask: np.ndarray) -> np.ndarray:
    """Pixels from each pixel to the nearest set one, float32; a million where none is set."""
    if not mask.any():
        return np.full(mask.shape, 1e6, np.float32)
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 5)


def grown(mask: np.ndarray, radius: float) -> np.ndarray:
    """`mask` dilated by a disc, or with a negative radius eroded."""
    if radius < 0:
        if radius > -2.5:
            return ~_dilated(~mask, -radius)
        area, narrower = area_around(mask, 1), np.zeros(mask.shape, bool)
        narrower[area] = ~grown(~mask[area], -radius)
        return narrower
    if radius < 2.5:
        return _dilated(mask, radius)
    area, wider = area_around(mask, radius + 1), np.zeros(mask.shape, bool)
    wider[area] = distance_to(mask[area]) <= radius if radius > 8 else _dilated(mask[area], radius)
    return wider


def _dilated(mask: np.ndarray, radius: float) -> np.ndarray:
    side = 2 * round(radius) + 1
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))
    return cv2.dilate(np.ascontiguousarray(mask).view(np.uint8), disc).view(bool)


def closed(mask: np.ndarray, radius: float) -> np.ndarray:
    """`mask` with its gaps and bays narrower than twice `radius` filled."""
    return grown(grown(mask, radius), -radius) | mask


def opened(mask: np.ndarray, radius: float) -> np.ndarray:
    """`mask` without what is narrower than twice `radius`."""
    return grown(grown(mask, -radius), radius) & mask


def between(mask: np.ndarray) -> np.ndarray:
    """In each row, from the first set pixel of `mask` to the last."""
    rightward, leftward = (np.maximum.accumulate(each, axis=1) for each in (mask, mask[:, ::-1]))
    return rightward & leftward[:, ::-1]


def hull_of(points: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The mask, on a grid of `shape`, of the convex hull of `points` (N, 2). N may be 0."""
    mask = np.zeros(shape, np.uint8)
    if len(points):
        cv2.fillConvexPoly(mask, cv2.convexHull(points.round().astype(np.int32)), 1)
    return mask.view(bool)


def softened(mask: np.ndarray, sigma: float) -> np.ndarray:
    """`mask` blurred, as float32 from 0 to 1."""
    return cv2.GaussianBlur(mask.astype(np.float32), (0, 0), sigma)


def borders(index: np.ndarray) -> np.ndarray:
    """The pixels of a uint8 map that have a neighbour of another value."""
    return cv2.morphologyEx(index, cv2.MORPH_GRADIENT, np.ones((3, 3))) > 0


def without_specks(mask: np.ndarray, least_area: float) -> np.ndarray:
    area, cleaned = area_around(mask), mask.copy()
    _, regions, stats, _ = cv2.connectedComponentsWithStats(mask[area].astype(np.uint8))
    large = stats[:, cv2.CC_STAT_AREA] >= least_area
    if not large[1:].all():
        cleaned[area] &= large.take(np.asarray(regions, np.int32))
    return cleaned


def specks(mask: np.ndarray, least_area: float) -> np.ndarray:
    """The connected regions of `mask` that are smaller than `least_area`."""
    return mask & ~without_specks(mask, least_area)


def regions_of(
    mask: np.ndarray, margin: float, most_area: float = np.inf
) -> Iterator[tuple[Area, np.ndarray]]:
    """For each connected region smaller than `most_area`: an area around it, and its mask there."""
    rows, columns = area_around(mask, margin + 1)
    _, numbers, stats, _ = cv2.connectedComponentsWithStats(mask[rows, columns].astype(np.uint8))
    for number, (x, y, width, height, size) in enumerate(stats.tolist()):
        if number and size < most_area:
            inner = area_of(grow_box((x, y, width, height), margin), numbers.shape)
            yield outer_area(inner, (rows, columns)), numbers[inner] == number


def picked(values: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """`values[mask]` for `values` (H, W, C), several times as fast."""
    return values.reshape(-1, values.shape[2]).take(np.flatnonzero(mask), axis=0)


def mean_nearby(values: np.ndarray, mask: np.ndarray, radius: float) -> np.ndarray:
    """The mean of `values` (H, W[, 3]) over `mask` in a square, as float32; 0 where it has none."""
    side = (2 * round(radius) + 1,) * 2
    total = cv2.boxFilter(cv2.copyTo(values, mask.view(np.uint8)), cv2.CV_32F, side)
    share = cv2.boxFilter(mask.view(np.uint8), cv2.CV_32F, side) + 1e-5
    return total / (share if values.ndim == 2 else share[..., None])


def touching(mask: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """The connected regions of `mask` that hold a pixel of `seeds`."""
    seeds, found = seeds & mask, np.zeros(mask.shape, bool)
    if seeds.any():
        area = area_around(mask)
        count, regions = cv2.connectedComponents(mask[area].astype(np.uint8))
        wanted, numbers = np.zeros(count, bool), np.asarray(regions, np.int32)
        wanted[numbers[seeds[area]]] = True
        found[area] = wanted.take(numbers)
    return found


def nearest_in(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each pixel, the flat index of the nearest set pixel and the distance. One must be set."""
    distance, ranks = cv2.distanceTransformWithLabels(
        (~mask).view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    return np.flatnonzero(mask).take(np.asarray(ranks, np.int32) - 1), distance


def spread_nearest(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """`values` (H, W[, C]) with each pixel outside `known` given the nearest known one's."""
    if not known.any():
        return values.copy()
    return values.reshape(-1, *values.shape[2:]).take(nearest_in(known)[0], axis=0)


def spread_into(values: np.ndarray, known: np.ndarray, where: np.ndarray) -> np.ndarray:
    """As `spread_nearest`, but only for the mask `where`, which is quicker."""
    spread = values.copy()
    if known.any() and (where := where & ~known).any():
        area = area_around(where | known)
        nearest = nearest_in(known[area])[0][where[area]]
        spread[where] = values[area].reshape(-1, *values.shape[2:]).take(nearest, axis=0)
    return spread


def spread_along(values: np.ndarray, known: np.ndarray, axis: int, times: int = 3) -> np.ndarray:
    """As `spread_nearest`, for `values` (H, W), but so many `times` as far along one `axis`."""
    lines = np.arange(0, values.shape[axis], times)
    spread = spread_nearest(values.take(lines, axis), known.take(lines, axis))
    return np.where(known, values, spread.take(np.arange(values.shape[axis]) // times, axis))


def spread_smoothly(values: np.ndarray, known: np.ndarray, hold: float = 2) -> np.ndarray:
    """`values` (H, W, 3) as float32, continued smoothly beyond `known` by pull and push.

    A thin line of known values needs more `hold`, or far ones outweigh it right beside it.
    """
    mask = np.ascontiguousarray(known).view(np.uint8)
    values = values.astype(np.float32)
    # The fourth channel is the weight.
    levels = [cv2.pyrDown(cv2.copyTo(cv2.cvtColor(values, cv2.COLOR_RGB2RGBA), mask))]
    while max(levels[-1].shape[:2]) > 1:
        levels.append(cv2.pyrDown(levels[-1], borderType=cv2.BORDER_REPLICATE))
    filled = levels[-1] / (levels[-1][..., 3:] + 1e-12)
    for level in reversed(levels[:-1]):
        share = level[..., 3]
        trust = np.minimum(hold * share, 1)
        gain, rest = (cv2.merge([each] * 4) for each in (trust / (share + 1e-12), 1 - trust))
        filled = level * gain + cv2.pyrUp(filled, dstsize=level.shape[1::-1]) * rest
    return cv2.copyTo(
        values, mask, cv2.pyrUp(cv2.cvtColor(filled, cv2.COLOR_RGBA2RGB), dstsize=known.shape[::-1])
    )
