"""What the twin made of each exercise, as the layout network sees it."""

import pickle
import zlib
from pathlib import Path

import numpy as np
import torch
from tqdm import trange

from training.exercises import MOVED, Exercises, lay_out
from training.loop import DEVICE
from training.parser_data import kept
from wearwhere.plugins.appearance_transfer.layout_network import KIND_OF_LABEL, describe

EXERCISES = 1000


def attempts(data: Path, work: Path) -> list[np.ndarray]:
    """Each exercise's input (H, W, C) uint8, with the answer in one more channel."""
    exercises = Exercises(data, work, measuring=False)

    def packed(number: int) -> bytes:
        exercise = exercises[number]
        layout = lay_out(exercises.host.context(), exercise.source, exercise.target)[2]
        inputs = describe(exercise.target, layout.index, MOVED)
        return zlib.compress(
            pickle.dumps(np.dstack([inputs, KIND_OF_LABEL[exercise.truth.labels]])), 1
        )

    stored = (kept(work / f"layouts/{n}.pkl", lambda n=n: packed(n)) for n in trange(EXERCISES))
    return [pickle.loads(zlib.decompress(each)) for each in stored]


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
