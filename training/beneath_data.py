"""Examples for completing labels: one person's trunk, behind another's hair, arms and bag."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from tqdm import tqdm

from training.exercises import LEAST_FIT, MOVED
from training.loop import DEVICE
from training.street import all_photos
from training.work import kept
from wearwhere.core import Host, InputError
from wearwhere.core.imaging import area_around, grown, pixel_grid, read_photo
from wearwhere.hooks.choice import choose
from wearwhere.hooks.confidence import fit_score
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import Label, among
from wearwhere.hooks.staging import as_source
from wearwhere.plugins.appearance_transfer.beneath_inputs import HIDDEN, SHAPE, Upright, to_grid
from wearwhere.plugins.appearance_transfer.fields import read_at
from wearwhere.plugins.appearance_transfer.pattern import Pattern
from wearwhere.plugins.appearance_transfer.selection import lying_over

HEAD, BAG, ARMS = 1, 2, 3
SHIFTS = {HEAD: (3, 5), BAG: (8, 10), ARMS: (6, 6)}  # pixels: deviations across and down


class Wearer(NamedTuple):
    """Model-labelled. `covers`, on the same grid as the `trunk`, is 0, `HEAD`, `BAG` or `ARMS`."""

    trunk: Upright
    covers: np.ndarray

    @classmethod
    def of(cls, host: Host, figure: Figure) -> Wearer:
        pattern, labels = Pattern.of(host.context(), figure), figure.labels
        hidden = covered_in(pattern)
        head = among(labels, (Label.HAIR, Label.FACE))
        covers = np.select([head, labels == Label.BAG, labels > 0], [HEAD, BAG, ARMS]) * hidden
        points = cv2.transform(pixel_grid(SHAPE), to_grid(pattern.skeleton))
        return cls(Upright.of(pattern.skeleton, hidden), read_at(covers.astype(np.uint8), points))


def covered_in(pattern: Pattern) -> np.ndarray:
    """The mask of all that may hide the trunk."""
    figure = pattern.figure
    area, hidden = area_around(figure.labels > 0), figure.labels > 0
    hidden[area] &= ~np.logical_or(*pattern.in_view(lying_over(MOVED), area))
    return hidden | figure.blocked


def well_fitted(host: Host, path: Path) -> Figure | None:
    try:
        subject = choose(host.context(), read_photo(path), None)
    except InputError:
        return None
    figure = as_source(subject, subject.photo)
    return figure if fit_score(figure) >= LEAST_FIT else None


def wearers(data: Path, work: Path) -> list[Wearer]:
    host = Host(cache=False)

    def wearer(path: Path) -> Wearer | None:
        figure = well_fitted(host, path)
        return figure and Wearer.of(host, figure)

    paths = tqdm(all_photos(data, measuring=False))
    found = [kept(work / f"wearers/{p.stem}.pkl", lambda p=p: wearer(p)) for p in paths]
    return [each for each in found if each]


def borrowed_cover(people: list[Wearer], random: np.random.Generator) -> np.ndarray:
    """A mask of `SHAPE`. Most people hide little, so the largest of a few is taken."""
    cover = np.zeros(SHAPE, bool)
    for kind, deviations in SHIFTS.items():
        if random.random() < 0.75:
            drawn = random.integers(len(people), size=random.integers(1, 6))
            mask = max((people[n].covers == kind for n in drawn), key=np.count_nonzero)
            shift = random.normal(0, deviations).round().astype(int)
            cover |= np.roll(mask[:, :: random.choice([-1, 1])], shift, (1, 0))
    return grown(cover, random.integers(3))


def batch(people: list[Wearer], count: int, step: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Inputs (count, CHANNELS, h, w), and answers (count, h, w): `HIDDEN` where there is none."""
    random, inputs, answers = np.random.default_rng(step), [], []
    for number in random.integers(len(people), size=count):
        trunk, cover = people[number].trunk, borrowed_cover(people, random)
        # The fit is never exact, and without this the network learns its few people by heart.
        matrix = cv2.getRotationMatrix2D((56, 40), random.normal(0, 2), random.normal(1, 0.03))
        matrix[:, 2] += random.normal(0, 1, 2)
        kinds = read_at(trunk.kinds, cv2.transform(pixel_grid(SHAPE), matrix))
        way = random.choice([-1, 1])
        inputs.append(
            trunk._replace(kinds=np.where(cover, np.uint8(HIDDEN), kinds)).inputs()[:, ::way]
        )
        answers.append(np.where(grown(cover, 2), kinds, HIDDEN)[:, ::way])
    given, wanted = (torch.tensor(np.stack(each), device=DEVICE) for each in (inputs, answers))
    return given.permute(0, 3, 1, 2).float(), wanted.long()
