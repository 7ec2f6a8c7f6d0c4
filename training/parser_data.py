"""The parser's training set: scenes, and the frozen backbone's features for each."""

import argparse
import pickle
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
import torch
from tqdm import tqdm, trange

from training.parser_targets import example
from training.scenes import Scene, plan_scene, render_scene
from training.street import Subject, annotate, labelled_photos, read_labels
from wearwhere.core import Host, ModelStore
from wearwhere.core.files import written_whole
from wearwhere.core.imaging import read_photo, spread_nearest
from wearwhere.hooks.labels import Label, Labels, Parts
from wearwhere.plugins.body.anny_body import load_body
from wearwhere.plugins.body.fitter import fit
from wearwhere.plugins.body.rasteriser import rasterise
from wearwhere.plugins.perception import backbone
from wearwhere.plugins.perception.prompt import OUTPUT_CELLS

SCENES_A_SUBJECT = 9
BATCH, NEW_BATCH = 8, 4


def options(description: str | None) -> dict[str, Path]:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds street/")
    parser.add_argument("work", type=Path, help="a folder with 11 GB free, kept for resuming")
    return vars(parser.parse_args())


class Examples:
    """Batches of scenes, each of one shape and the same for the same `step`."""

    def __init__(self, data: Path, work: Path, device: str) -> None:
        self._models, self._work, self._device = Host().models, work, device
        self._subjects = training_subjects(self._models, data, work)
        self._parts = body_parts(self._subjects, work)

    def batch(self, step: int) -> dict[str, torch.Tensor]:
        """With the frozen backbone's `features`. Those that are not in `work` yet are made."""
        random, examples = np.random.default_rng(step), []
        for number in random.choice(np.flatnonzero(self._rows == random.choice(self._rows)), BATCH):
            scene, image, features = self._sample(int(number))
            examples.append(example(scene, self._subjects, self._parts, random))
            examples[-1] |= {"image": image, "features": features.astype(np.float32)}
        return self._collated(examples)

    def new_batch(self, step: int) -> dict[str, torch.Tensor]:
        """With the `pixels` of scenes that no other step has."""
        random, examples = np.random.default_rng([step, 1]), []
        while len(examples) < NEW_BATCH:
            scene = plan_scene(self._subjects, int(random.integers(len(self._subjects))), random)
            if not examples or scene.crop.shape == examples[0]["pixels"].shape[:2]:
                pixels = render_scene(scene, self._subjects, random)
                examples.append(example(scene, self._subjects, self._parts, random))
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


def kept[T](path: Path, make: Callable[[], T]) -> T:
    """What `make` returns, from `path` if an earlier run got this far."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with written_whole(path) as partial:
            partial.write_bytes(pickle.dumps(make()))
    return pickle.loads(path.read_bytes())


def training_subjects(models: ModelStore, data: Path, work: Path) -> list[Subject]:
    photos = [p for p in labelled_photos(data, measuring=False) if read_labels(p).any()]
    return kept(
        work / "subjects.pkl", lambda: [annotate(models, p) for p in tqdm(photos, "joints")]
    )


def body_parts(subjects: list[Subject], work: Path) -> list[np.ndarray]:
    """Each subject's `Part`s, model-labelled: a fitted mesh, spread over their mask."""

    def label(subject: Subject) -> np.ndarray:
        photo = read_photo(subject.path)
        labels = Labels(subject.labels, photo.window)
        no_parts = Parts(np.zeros_like(subject.labels), photo.window)
        raster = rasterise(fit(photo, load_body(), subject.joints, labels, no_parts), photo.window)
        on_body = (subject.labels > 0) & (subject.labels != Label.BAG)
        return spread_nearest(raster.parts, raster.mask) * on_body

    return kept(work / "parts.pkl", lambda: [label(each) for each in tqdm(subjects, "parts")])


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
