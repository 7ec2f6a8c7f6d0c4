"""The layout network's examples: what its twin made of each swap, beside the answer."""

import pickle
import zlib
from pathlib import Path

import cv2
import numpy as np
import torch
from tqdm import trange

from training.exercises import MOVED
from training.loop import DEVICE
from training.street import all_photos
from training.swaps import WayBack, swapped_back
from training.work import kept
from wearwhere.core import Host, InputError
from wearwhere.core.imaging import (
    area_grid,
    area_of,
    borders,
    box_around,
    grown,
    opened,
    pixel_grid,
)
from wearwhere.plugins.appearance_transfer.fields import read_at
from wearwhere.plugins.appearance_transfer.layout_inputs import (
    CHANNELS,
    KEPT,
    KIND_OF_LABEL,
    KINDS,
    PIECED,
    at_network_scale,
    describe,
)

SIDE = 112
LEAST_OVERLAP = 0.8
STIFFNESS, MOST_SHIFT, RENAMED = 12, 4, 3  # pixels
UPPER, LOWER = 1, 2  # of the kinds
LUMPS, LUMP_SIZES = 4, (2.5, 16)  # in an example; pixels
MENDED = 0.5  # how often stretches of the input are right already, since one trip has fewer faults


def examples(data: Path, work: Path, measuring: bool, swaps: int) -> list[np.ndarray]:
    """Each is (H, W, CHANNELS + kinds) uint8: the input, then each kind's share in the answer."""
    host, photos = Host(cache=False, use={"warp_layout": "stacked"}), all_photos(data, measuring)

    def packed(number: int) -> bytes:
        turn, place = divmod(number, len(photos) // 2)
        order = np.random.default_rng(turn).permutation(len(photos))
        context = host.context()
        try:
            ways = swapped_back(context, *(photos[n] for n in order[2 * place : 2 * place + 2]))
        except InputError:
            ways = []
        context.release()
        return zlib.compress(pickle.dumps([_planes(way) for way in ways]), 1)

    folder = work / ("held-out swaps" if measuring else "swaps")
    stored = (kept(folder / f"{n}.pkl", lambda n=n: packed(n)) for n in trange(swaps))
    ways = (planes for each in stored for planes in pickle.loads(zlib.decompress(each)))
    return [_with_fair_answer(planes) for planes in ways if _overlap(planes) > LEAST_OVERLAP]


def batch(examples: list[np.ndarray], count: int, step: int) -> torch.Tensor:
    """(count, CHANNELS + kinds, SIDE, SIDE) from 0 to 255."""
    random, chosen = np.random.default_rng(step), []
    for number in random.integers(len(examples), size=count):
        example = examples[number]
        coarse = example[::4, ::4]
        spots = 4 * np.argwhere(borders(coarse[..., 0].copy()) & _is_new(coarse))[:, ::-1]
        linear = cv2.getRotationMatrix2D((0, 0), random.normal(0, 4), random.uniform(0.9, 1.1))
        linear = linear[:, :2] * (random.choice([-1, 1]), 1)
        centre = spots[random.integers(len(spots))] + random.normal(0, 16, 2)
        centre = (centre + np.array([example.shape[1] / 2, centre[1]])) / 2
        matrix = np.column_stack([linear, SIDE / 2 - linear @ centre])
        crop = np.dstack(
            [
                cv2.warpAffine(example[..., n : n + 4], matrix, (SIDE, SIDE), borderMode=1)
                for n in range(0, example.shape[2], 4)
            ]
        )
        if random.random() < MENDED:
            answer = crop[..., CHANNELS:]
            right = cv2.resize(random.normal(0.5, 2, (4, 4)), (SIDE, SIDE)).clip(0, 1)[..., None]
            right = right * (answer.sum(axis=2, keepdims=True) > 250)
            rough = crop[..., : len(KINDS)]
            crop[..., : len(KINDS)] = np.where(right > 0.5, answer, rough)
        chosen.append(_with_lumps(crop, random))
    return torch.tensor(np.stack(chosen), device=DEVICE).permute(0, 3, 1, 2).float()


def _is_new(planes: np.ndarray) -> np.ndarray:
    """New cloth or skin."""
    return (planes[..., 1 : len(KINDS) - 1].max(axis=2) > 127) & (planes[..., KEPT] == 0)


def _with_lumps(crop: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """With nubs, flaps, bites and steps. A swap back undoes many that the swap made."""
    new = _is_new(crop)
    spots = np.argwhere(new & grown(crop[..., 0] > 127, 1))[:, ::-1]
    fixed = (crop[..., KEPT] > 0) | (crop[..., len(KINDS) - 1] > 0)
    for _ in range(random.poisson(LUMPS) if len(spots) else 0):
        spot, size = spots[random.integers(len(spots))], np.exp(random.uniform(*np.log(LUMP_SIZES)))
        area = area_of(box_around(spot[None], 2.5 * size + 2), new.shape)
        grid = area_grid(area)
        way = random.normal(size=2) * (1, 0.5)
        way /= np.hypot(*way)
        along, across = (grid - spot) @ (way[1], -way[0]) / size, (grid - spot) @ way / size
        # It rises gently on one side, and may end abruptly on the other.
        along *= np.where(along > 0, random.choice([1, 2, 12]), random.choice([0.6, 1, 2]))
        height = (1 - np.abs(along)).clip(0) ** random.uniform(0.3, 1.3)
        height *= (2 - np.abs(across)).clip(0, 1) * random.uniform(0.3, 1) * size**0.8
        at = (grid + height[..., None] * way).astype(np.float32)
        free = ~fixed[area] & ~read_at(fixed, at)
        for channel in PIECED:
            moved = cv2.remap(crop[..., channel], at, None, 1, None, cv2.BORDER_REPLICATE)
            np.copyto(crop[area][..., channel], moved, where=free)
    return crop


def _planes(way: WayBack) -> np.ndarray:
    inputs = describe(way.source, way.target, way.warp, way.layout, MOVED)
    kinds = KIND_OF_LABEL.take(way.truth)
    answers = cv2.merge([(kinds == kind) * np.uint8(255) for kind in range(len(KINDS))])
    return at_network_scale(np.dstack([inputs, answers]), way.target.metre)


def _overlap(planes: np.ndarray) -> float:
    rough, truth = planes[..., 0] < 128, planes[..., CHANNELS] < 128
    return (rough & truth).sum() / (rough | truth).sum()


def _with_fair_answer(planes: np.ndarray) -> np.ndarray:
    """Without what nobody could know. Asked to guess that, a network rounds every corner off."""
    rough, truth = planes[..., : len(KINDS)], planes[..., CHANNELS:]
    for ours, theirs in ((UPPER, LOWER), (LOWER, UPPER)):  # one parse saw a dress, one a skirt
        renamed = grown(opened((rough[..., ours] > 127) & (truth[..., theirs] > 127), RENAMED), 6)
        renamed &= rough[..., theirs] < 128
        truth[renamed, ours] += truth[renamed, theirs].clip(0, ~truth[renamed, ours])
        truth[renamed, theirs] = 0
    at = _drift(*(np.ascontiguousarray(each[..., [0, 3, 4]]) for each in (rough, truth)))
    truth[:] = np.dstack([cv2.remap(p, at, None, 1, None, 1) for p in cv2.split(truth.copy())])
    return planes


def _drift(rough: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Points (H, W, 2) at which `truth` matches `rough`, by a smooth and small shift."""
    grid = pixel_grid(rough.shape)
    shifts = np.zeros_like(grid)

    def pooled(values: np.ndarray) -> np.ndarray:
        return cv2.GaussianBlur(cv2.transform(values, np.ones((1, 3))), (0, 0), STIFFNESS)

    rough, truth = (cv2.GaussianBlur(x / np.float32(255), (0, 0), 2.5) for x in (rough, truth))
    across, down = (cv2.Sobel(rough, -1, x, 1 - x) / 8 for x in (1, 0))
    xx, xy, yy = pooled(across**2) + 3e-4, pooled(across * down), pooled(down**2) + 3e-4
    for _ in range(4):
        misses = rough - cv2.remap(truth, grid + shifts, None, 1, None, cv2.BORDER_REPLICATE)
        x, y = pooled(across * misses), pooled(down * misses)
        shifts += np.dstack([yy * x - xy * y, xx * y - xy * x]) / (xx * yy - xy**2)[..., None]
        shifts = cv2.GaussianBlur(shifts.clip(-MOST_SHIFT, MOST_SHIFT), (0, 0), STIFFNESS / 3)
    return grid + shifts
