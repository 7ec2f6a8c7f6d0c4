"""HAS's examples: pieces of street photos, with skin and cloth hidden as a transfer hides them."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from tqdm import tqdm

from training.exercises import LEAST_FIT
from training.loop import DEVICE
from training.skin_faults import as_moved, unmarked
from training.street import all_photos
from training.work import kept
from wearwhere.core import Host, InputError
from wearwhere.core.imaging import area_around, read_photo
from wearwhere.hooks.choice import choose
from wearwhere.hooks.confidence import fit_score
from wearwhere.hooks.labels import BARE, GARMENTS, Label, among
from wearwhere.hooks.staging import as_target
from wearwhere.plugins.appearance_transfer.has_inputs import PIXELS_PER_METRE, body_planes, describe
from wearwhere.plugins.appearance_transfer.inventing import continued
from wearwhere.plugins.appearance_transfer.skin import skin_tone

SIDE = 112
# How often an example is centred on a neck, a limb, and cloth: at first, and when `polishing`.
CENTRES = {False: (0.35, 0.2, 0.45), True: (0.4, 0.35, 0.25)}
PHOTOGRAPHED = 0.6  # of those examples, where another photo supplies the skin


class Sitter(NamedTuple):
    """One person at HAS's scale, model-labelled. `spots` are rows and columns of the three."""

    pixels: np.ndarray
    labels: np.ndarray
    body: np.ndarray
    tone: np.ndarray
    spots: tuple[np.ndarray, ...]


def sitters(data: Path, work: Path, measuring: bool) -> list[Sitter]:
    host, paths = Host(cache=False), all_photos(data, measuring)
    found = [
        kept(work / f"sitters/{p.stem}.pkl", lambda p=p: _sitter(host, p)) for p in tqdm(paths)
    ]
    return [sitter for sitter in found if sitter]


def _sitter(host: Host, path: Path) -> Sitter | None:
    try:
        figure = as_target(choose(host.context(), read_photo(path), None))
    except InputError:
        return None
    tone = skin_tone(figure)
    if tone is None or fit_score(figure) < LEAST_FIT:
        return None
    grid = figure.window.part(area_around(figure.labels > 0, 0.2 * figure.metre))
    grid = grid.resized(PIXELS_PER_METRE / figure.metre)
    labels = figure.window.carry(figure.labels, grid)
    body = cv2.merge([figure.window.carry(p, grid, True) for p in cv2.split(body_planes(figure))])
    skin, on_limb = among(labels, BARE), body[..., 1:3].any(axis=2)
    masks = skin & ~on_limb, skin & on_limb, among(labels, GARMENTS)
    spots = tuple(4 * np.argwhere(mask[::4, ::4]).astype(np.int16) for mask in masks)
    fits = min(grid.shape) >= SIDE
    return Sitter(figure.photo.view(grid), labels, body, tone, spots) if fits else None


def batch(people: list[Sitter], count: int, step: int, polishing: bool = False) -> torch.Tensor:
    """(count, CHANNELS + 3, SIDE, SIDE): the input, then the answer."""
    random = np.random.default_rng(step)
    examples = np.stack([_example(people, random, polishing) for _ in range(count)])
    return torch.tensor(examples, device=DEVICE).permute(0, 3, 1, 2).float()


def _example(people: list[Sitter], random: np.random.Generator, polishing: bool) -> np.ndarray:
    kind, sitter = random.choice(3, p=CENTRES[polishing]), None
    while sitter is None or len(sitter.spots[kind]) < random.uniform(1, 40):
        sitter = people[random.integers(len(people))]
    spot = sitter.spots[kind][random.integers(len(sitter.spots[kind]))]
    y, x = (spot - SIDE // 2 + random.integers(-16, 17, 2)).clip(
        0, np.subtract(sitter.labels.shape, SIDE)
    )
    way = random.choice([-1, 1])
    pixels, labels, body = (
        np.ascontiguousarray(each[y : y + SIDE, x : x + SIDE][:, ::way]) for each in sitter[:3]
    )
    gains = np.exp(random.normal(-0.1, 0.2) + random.normal(0, 0.04, 3))
    pixels = cv2.transform(pixels, np.diag(gains))

    strokes = _strokes(random)
    # A new neckline bares all the skin below a ragged line, or all of it.
    ragged = np.interp(np.arange(SIDE), (0, SIDE / 2, SIDE), random.normal(40, 30, 3))
    bared = np.arange(SIDE)[:, None] > ragged - SIDE * (random.random() < 0.4)
    skin = among(labels, BARE) & (strokes if random.random() < 0.3 else bared)
    cloth = (
        among(labels, GARMENTS | {Label.SHOES}) & strokes & (random.random() < 0.4 + (kind == 2))
    )
    plain = np.full_like(pixels, cv2.mean(pixels, labels)[:3])
    guess = continued(pixels, cloth, ~cloth, labels, plain, np.zeros_like(labels))
    guess[skin] = (sitter.tone * gains * np.exp(random.normal(0, 0.02))).clip(0, 255)
    if polishing:
        bare = among(labels, BARE)
        if random.random() < PHOTOGRAPHED and skin.sum() > 20:
            moved = as_moved(pixels, bare, _strokes(random, 8), random)
            shown = skin & ~(_strokes(random) & (random.random() < 0.6))
            guess[shown] = moved[shown]
        pixels = np.where(skin[..., None], unmarked(pixels, bare), pixels)
        body = np.roll(body, random.integers(-3, 4, 2), (0, 1))  # a fit under clothes is rougher
    return np.dstack([describe(guess, skin | cloth, labels, body), cv2.copyTo(pixels, labels)])


def _strokes(random: np.random.Generator, widest: float = 30) -> np.ndarray:
    """Like straps, hair, arms and bags."""
    cover = np.zeros((SIDE, SIDE), np.uint8)
    for _ in range(random.integers(1, 4)):
        points = SIDE / 2 + random.normal(0, 22, 2) + random.normal(0, (14, 28), (3, 2))
        width = max(widest * random.uniform(0.365, 1) ** 2, 1)
        cv2.polylines(cover, [points.astype(np.int32)], False, 1, int(width))
    return cover.view(bool)
