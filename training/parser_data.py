"""The parser's training set: scenes, and the frozen backbone's features for each."""

from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
import torch
from tqdm import trange

from training.parser_targets import example
from training.scenes import Scene, plan_scene, render_scene
from training.street import Subject
from training.work import kept, training_subjects
from wearwhere.core import Host, ModelStore
from wearwhere.plugins.perception import backbone
from wearwhere.plugins.perception.prompt import OUTPUT_CELLS

SCENES_A_SUBJECT = 9
BATCH, NEW_BATCH = 8, 4


class Examples:
    """Batches of scenes, each of one shape and the same for the same `step`."""

    def __init__(self, data: Path, work: Path, device: str) -> None:
        self._models, self._work, self._device = Host().models, work, device
        self._subjects = training_subjects(data, work, labelled_only=True)

    def batch(self, step: int) -> dict[str, torch.Tensor]:
        """With the frozen backbone's `features`. Those that are not in `work` yet are made."""
        random, examples = np.random.default_rng(step), []
        for number in random.choice(np.flatnonzero(self._rows == random.choice(self._rows)), BATCH):
            scene, image, features = self._sample(int(number))
            examples.append(example(scene, self._subjects, random))
            examples[-1] |= {"image": image, "features": features.astype(np.float32)}
        return self._collated(examples)

    def new_batch(self, step: int) -> dict[str, torch.Tensor]:
        """With the `pixels` of scenes that no other step has."""
        random, examples = np.random.default_rng([step, 1]), []
        while len(examples) < NEW_BATCH:
            scene = plan_scene(self._subjects, int(random.integers(len(self._subjects))), random)
            if not examples or scene.crop.shape == examples[0]["pixels"].shape[:2]:
                pixels = render_scene(scene, self._subjects, random)
                examples.append(example(scene, self._subjects, random))
                examples[-1] |= {"image": _at_output_size(pixels), "pixels": pixels.astype("f4")}
        return self._collated(examples)

    @cached_property
    def _rows(self) -> np.ndarray:
        count = SCENES_A_SUBJECT * len(self._subjects)
        return kept(
            self._work / f"rows-{count}.pkl",
            lambda: np.array([len(self._sample(number)[2]) for number in trange(count)]),
        )

    def _collated(self, examples: list[dict[str, np.ndarray]]) -> dict[str, torch.Tensor]:
        batch = torch.utils.data.default_collate(examples)
        return {name: values.to(self._device) for name, values in batch.items()}

    def _sample(self, number: int) -> tuple[Scene, np.ndarray, np.ndarray]:
        return sample(self._models, self._subjects, self._work, number)


def sample(
    models: ModelStore, subjects: list[Subject], work: Path, number: int
) -> tuple[Scene, np.ndarray, np.ndarray]:
    """Scene `number`, its pixels at the output's size, and its features as float16."""

    def make() -> tuple[Scene, np.ndarray, np.ndarray]:
        random = np.random.default_rng(number)
        scene = plan_scene(subjects, number % len(subjects), random)
        pixels = render_scene(scene, subjects, random)
        return scene, _at_output_size(pixels), backbone.features(models, pixels).astype(np.float16)

    return kept(work / f"samples/{number}.pkl", make)


def _at_output_size(pixels: np.ndarray) -> np.ndarray:
    size = [side // backbone.PATCH * OUTPUT_CELLS for side in pixels.shape[1::-1]]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
