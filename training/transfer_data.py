"""What the twins made of each exercise, as the two image networks see it."""

import pickle
import zlib
from pathlib import Path

import numpy as np
import torch
from tqdm import trange

from training.exercises import MOVED, Exercises
from training.loop import DEVICE
from training.parser_data import kept
from wearwhere.plugins.appearance_transfer import has, layout_network

TRAINING_EXERCISES = 1000


def attempt(exercises: Exercises, number: int) -> dict[str, np.ndarray]:
    """All (H, W, C) uint8."""
    exercise = exercises[number]
    index, painting, body_colours = exercise.attempt(exercises.host.context())
    truth = exercise.truth
    kinds, true_kinds = (layout_network.KIND_OF_LABEL[each] for each in (index, truth.labels))
    comparable = (kinds == true_kinds) & (index > 0)
    return {
        "layout": np.dstack([layout_network.describe(exercise.target, index, MOVED), true_kinds]),
        "has": np.dstack(
            [has.describe(painting, exercise.target, index, body_colours), truth.pixels, comparable]
        ),
    }


def attempts(data: Path, work: Path, network: str, measuring: bool = False) -> list[np.ndarray]:
    """For "layout" or "has": each exercise's input, with the answer in further channels."""
    exercises = Exercises(data, work, measuring)
    count = len(exercises.people) if measuring else TRAINING_EXERCISES
    return [stored(exercises, work, measuring, n)[network] for n in trange(count, leave=False)]


def stored(exercises: Exercises, work: Path, measuring: bool, number: int) -> dict[str, np.ndarray]:
    path = work / f"attempts/{'measuring' if measuring else 'training'}-{number}.pkl"
    packed = kept(path, lambda: zlib.compress(pickle.dumps(attempt(exercises, number)), 1))
    return pickle.loads(zlib.decompress(packed))


def crops(
    examples: list[np.ndarray], spots: list[np.ndarray], side: int, count: int, step: int
) -> torch.Tensor:
    """(count, C, side, side) floats, around each example's `spots` (N, 2) of rows and columns."""
    random, chosen = np.random.default_rng(step), []
    while len(chosen) < count:
        number = random.integers(len(examples))
        if len(spots[number]):
            spot = spots[number][random.integers(len(spots[number]))]
            y, x = (spot - side // 2).clip(0, np.array(examples[number].shape[:2]) - side)
            chosen.append(
                examples[number][y : y + side, x : x + side][:, :: random.choice([-1, 1])]
            )
    return torch.tensor(np.stack(chosen), device=DEVICE).permute(0, 3, 1, 2).float()
