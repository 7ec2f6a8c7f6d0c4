"""The training sets of the parser and the head finder: scenes, and the backbone's features."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
import torch
from tqdm import trange

from training.loop import DEVICE
from training.parser_targets import example
from training.scenes import Scene, plan_scene, render_scene
from training.street import Subject
from training.work import kept
from wearwhere.core import ModelStore
from wearwhere.plugins.perception import backbone
from wearwhere.plugins.perception.prompt import Grids

LARGE_GRIDS = ((40, 15), (34, 18), (28, 21), (22, 26))  # few, because a batch has one shape
BATCH, NEW_BATCH = 8, 4


@dataclass(frozen=True, eq=False)
class Examples:
    """Batches of scenes, each of one shape and the same for the same `step`.

    The features of `count` scenes are kept in `folder`. Answers have `cells` along a patch's side.
    """

    models: ModelStore
    subjects: list[Subject]
    folder: Path
    count: int = 6318
    grids: Grids = LARGE_GRIDS
    cells: int = 8
    tuning: Path | None = None

    def batch(self, step: int) -> dict[str, torch.Tensor]:
        """With the backbone's `features`. Those that are not in `folder` yet are made."""
        random, examples = np.random.default_rng(step), []
        alike = np.flatnonzero(self._shapes == random.choice(self._shapes))
        for number in random.choice(alike, BATCH):
            scene, image, features = self._sample(int(number))
            examples.append(example(scene, self.subjects, self.cells, random))
            examples[-1] |= {"image": image, "features": features.astype(np.float32)}
        return _collated(examples)

    def new_batch(self, step: int) -> dict[str, torch.Tensor]:
        """With the `pixels` of scenes that no other step has."""
        random, examples = np.random.default_rng([step, 1]), []
        while len(examples) < NEW_BATCH:
            main = int(random.integers(len(self.subjects)))
            scene = plan_scene(self.subjects, main, self.grids, random)
            if not examples or scene.crop.shape == examples[0]["pixels"].shape[:2]:
                pixels = render_scene(scene, self.subjects, random)
                examples.append(example(scene, self.subjects, self.cells, random))
                examples[-1] |= {"image": self._image(pixels), "pixels": pixels.astype("f4")}
        return _collated(examples)

    @cached_property
    def _shapes(self) -> np.ndarray:
        """The number of each scene's grid."""
        shapes = (self._sample(number)[2].shape[:2] for number in trange(self.count))
        return np.array([self.grids.index(shape) for shape in shapes])

    def _sample(self, number: int) -> tuple[Scene, np.ndarray, np.ndarray]:
        """Scene `number`, its pixels at the answers' size, and its features as float16."""

        def make() -> tuple[Scene, np.ndarray, np.ndarray]:
            random = np.random.default_rng(number)
            scene = plan_scene(self.subjects, number % len(self.subjects), self.grids, random)
            pixels = render_scene(scene, self.subjects, random)
            features = backbone.features(self.models, pixels, self.tuning)
            return scene, self._image(pixels), features.astype(np.float16)

        return kept(self.folder / f"{number}.pkl", make)

    def _image(self, pixels: np.ndarray) -> np.ndarray:
        size = [side // backbone.PATCH * self.cells for side in pixels.shape[1::-1]]
        return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def _collated(examples: list[dict[str, np.ndarray]]) -> dict[str, torch.Tensor]:
    batch = torch.utils.data.default_collate(examples)
    return {name: values.to(DEVICE) for name, values in batch.items()}
