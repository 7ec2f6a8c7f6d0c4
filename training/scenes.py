"""Hard scenes made from single street photos: groups, half-length frames, poor cameras.

A scene is a recipe of affine maps, so its labels can be drawn again at any size.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from training.street import Subject
from wearwhere.core.imaging import (
    OUTSIDE_GREY,
    Box,
    Photo,
    Window,
    box_around,
    grow_box,
    intersect_boxes,
    read_photo,
    transform_points,
)
from wearwhere.hooks.people import MIRRORED_JOINT, Head, Joints
from wearwhere.plugins.perception.prompt import crop_around

GRIDS = ((40, 15), (34, 18), (28, 21), (22, 26))  # few, because a batch has one shape


@dataclass(frozen=True, eq=False)
class Figure:
    """Subject number `subject`, whose photo `matrix` (3, 3) lays on the crop."""

    subject: int
    matrix: np.ndarray

    @property
    def mirrored(self) -> bool:
        return bool(np.linalg.det(self.matrix) < 0)

    def draw(self, index: np.ndarray, crop: Window, grid: Window) -> np.ndarray:
        """A map of the subject's photo, on another `grid` over the crop."""
        matrix = grid.matrix @ crop.inverse @ self.matrix
        return cv2.warpAffine(index, matrix[:2], (grid.width, grid.height), flags=cv2.INTER_NEAREST)

    def head(self, subject: Subject) -> Head:
        x, y = transform_points(self.matrix, subject.head.centre).tolist()
        return Head(x, y, subject.head.size * abs(np.linalg.det(self.matrix)) ** 0.5)

    def joints(self, subject: Subject) -> Joints:
        order = MIRRORED_JOINT if self.mirrored else slice(None)
        old = subject.joints
        points = transform_points(self.matrix, old.points)
        return Joints(points[order], old.world[order], old.confidence[order])


@dataclass(frozen=True, eq=False)
class Scene:
    """`figures` run from back to front. People show only inside `frame` and outside `furniture`."""

    crop: Window
    figures: list[Figure]
    main: int
    frame: Box
    furniture: Box | None

    def shown(self, grid: Window) -> np.ndarray:
        shown = _fill_box(self.frame, grid)
        return shown & ~_fill_box(self.furniture, grid) if self.furniture else shown


def plan_scene(subjects: list[Subject], main: int, random: np.random.Generator) -> Scene:
    subject = subjects[main]
    squeeze = np.exp(random.uniform(-0.35, 0.25)) if random.random() < 0.35 else 1.0
    camera = np.diag([squeeze, 1, 1]) @ _pose(subject, subject.head.centre, 1.0, random)
    points = transform_points(camera, np.argwhere(subject.labels[::4, ::4])[:, ::-1] * 4.0)
    x, top, width, height = box_around(points)

    figures = [Figure(main, camera)]
    place = 0
    wide = random.random() < 0.08  # a whole group, for finding heads
    count = random.integers(4, 10) if wide else random.choice(5, p=[0.42, 0.18, 0.2, 0.12, 0.08])
    heads = [figures[0].head(subject)]
    for _ in range(count):
        other = int(random.integers(len(subjects)))
        size = heads[0].size * np.exp(random.normal(0, 0.12))
        row = random.choice([0, 1, -1], p=[0.6, 0.22, 0.18])  # beside, crouching in front, behind
        across = random.uniform(1.3, 3.4) if row == 0 else random.uniform(0.4, 2.6)
        across = random.uniform(1.3, 9) if wide else across
        down = random.normal(0, 0.5) + (random.uniform(1.5, 4) if row > 0 else 0.9 * row)
        centre = heads[0].centre + size * np.array([across * random.choice([-1, 1]), down])
        if other == main or any(np.hypot(*(centre - h.centre)) < 1.15 * size for h in heads):
            continue
        pose = _pose(subjects[other], centre, size / subjects[other].head.size, random, squeeze)
        in_front = row > 0 or (row == 0 and random.random() < 0.5)
        figures.insert(len(figures) if in_front else 0, Figure(other, pose))
        place += not in_front
        heads.append(Figure(other, pose).head(subjects[other]))

    shown = 1.2 if random.random() < 0.5 else random.uniform(0.25, 0.85)
    neck_down = random.uniform(0.06, 0.16) if random.random() < 0.05 else -1.0
    frame = (x - 20 * width, top + neck_down * height, 41 * width, (shown - neck_down) * height)
    if random.random() < 0.12:  # someone at the photo's edge
        left = heads[0].x - heads[0].size * random.uniform(0.7, 2)
        frame = (left - random.integers(2) * (frame[2] - 2 * (heads[0].x - left)), *frame[1:])
    furniture = None
    if random.random() < 0.12:
        level = top + height * min(shown, 1) * random.uniform(0.55, 0.9)
        furniture = (x + width * random.uniform(-2, 0.4), level, 3 * width, height)

    inside = points[(points[:, 1] < top + shown * height)]
    box = intersect_boxes(box_around(inside), frame)
    box = grow_box(box, max(box[2:]) * random.uniform(0.02, 0.12))
    if wide:
        reach = height * min(shown, 1) * random.uniform(1.3, 2.8)
        box = (heads[0].x - reach / 2, top - reach * random.uniform(0.05, 0.3), reach, 0.8 * reach)
    shift = random.normal(0, 0.015, 2) * max(box[2:])
    window = crop_around((box[0] + shift[0], box[1] + shift[1], *box[2:]), GRIDS)

    def on_crop(box: Box) -> Box:
        left, top = window.from_photo(np.array(box[:2])).tolist()
        return (left, top, box[2] * window.scale, box[3] * window.scale)

    return Scene(
        crop=Window.over((0, 0, window.width, window.height)),
        figures=[Figure(figure.subject, window.matrix @ figure.matrix) for figure in figures],
        main=place,
        frame=on_crop(frame),
        furniture=furniture and on_crop(furniture),
    )


def render_scene(scene: Scene, subjects: list[Subject], random: np.random.Generator) -> np.ndarray:
    """The crop's pixels, (H, W, 3) uint8 RGB."""
    size = (scene.crop.width, scene.crop.height)
    main = scene.figures[scene.main]
    image = _photo(subjects[main.subject].path).warp(main.matrix, size).astype(np.float32)
    if random.random() < 0.7:  # scenery, not grey, where the photo ends
        whole = np.ones(subjects[main.subject].labels.shape, np.uint8)
        beyond = main.draw(whole, scene.crop, scene.crop) == 0
        image[beyond] = _scenery(subjects, size, random)[beyond]
    for figure in scene.figures if len(scene.figures) > 1 else []:
        subject = subjects[figure.subject]
        mask = figure.draw((subject.labels > 0).astype(np.float32), scene.crop, scene.crop)
        alpha = (cv2.GaussianBlur(mask, (0, 0), 1.0)[..., None] * 2 - 0.8).clip(0, 1)
        image += alpha * (_photo(subject.path).warp(figure.matrix, size) - image)
    if scene.furniture:
        covered = _fill_box(scene.furniture, scene.crop)
        image[covered] = _scenery(subjects, size, random)[covered]
    pixels = _degrade(image, random)
    pixels[~_fill_box(scene.frame, scene.crop)] = OUTSIDE_GREY
    return pixels


@cache
def _photo(path: Path) -> Photo:
    return read_photo(path)


def _pose(
    subject: Subject,
    head_at: np.ndarray,
    scale: float,
    random: np.random.Generator,
    squeeze: float = 1.0,
) -> np.ndarray:
    """Turn, maybe mirror, and scale a subject about their head, and put that at `head_at`."""
    angle = random.normal(0, 12 if random.random() < 0.2 else 3)
    turn = cv2.getRotationMatrix2D((0, 0), angle, scale)[:, :2]
    linear = np.diag([squeeze * random.choice([-1, 1]), 1]) @ turn
    return np.vstack([np.column_stack([linear, head_at - linear @ subject.head.centre]), [0, 0, 1]])


def _scenery(
    subjects: list[Subject], size: tuple[int, int], random: np.random.Generator
) -> np.ndarray:
    """Some other photo's background, from beside its subject."""
    subject = subjects[random.integers(len(subjects))]
    pixels = _photo(subject.path).pixels
    x, _, width, _ = cv2.boundingRect(subject.labels)
    strips = pixels[:, : max(x, 8)], pixels[:, min(x + width, pixels.shape[1] - 8) :]
    strip = max(strips, key=lambda strip: strip.shape[1])
    strip = strip[random.integers(len(strip) // 2) :]
    return cv2.resize(np.hstack([strip, strip[:, ::-1]]), size)


def _degrade(image: np.ndarray, random: np.random.Generator) -> np.ndarray:
    if random.random() < 0.75:
        grey = image.mean(axis=2, keepdims=True)
        saturation = 0 if random.random() < 0.08 else random.uniform(0.6, 1.3)
        image = (grey + saturation * (image - grey)).clip(0, 255) / 255
        gains = np.exp(random.normal(0, 0.15) + random.normal(0, 0.06, 3)).astype(np.float32)
        image = 255 * image ** np.float32(np.exp(random.normal(0, 0.22))) * gains
    pixels = image.clip(0, 255).astype(np.uint8)
    if random.random() < 0.4:
        size = pixels.shape[1::-1]
        factor = np.exp(random.uniform(np.log(0.17), np.log(0.7)))
        small = cv2.resize(pixels, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
        noisy = (small + random.normal(0, random.uniform(0, 5), small.shape)).clip(0, 255)
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(50, 98))]
        encoded = cv2.imencode(".jpg", noisy.astype(np.uint8), quality)[1]
        pixels = cv2.resize(cv2.imdecode(encoded, cv2.IMREAD_COLOR), size)
    return pixels


def _fill_box(box: Box, grid: Window) -> np.ndarray:
    corners = grid.from_photo(np.array([box[:2], np.add(box[:2], box[2:])]))
    (left, top), (right, bottom) = corners.round().clip(0, None).astype(int)
    mask = np.zeros(grid.shape, bool)
    mask[top:bottom, left:right] = True
    return mask
