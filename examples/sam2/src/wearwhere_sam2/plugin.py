"""Another parser says who and what. SAM 2.1 then redraws that person's outline."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
import torch
from safetensors.torch import load_file
from transformers import Sam2Config, Sam2Model

from wearwhere.core import Context, hookimpl
from wearwhere.core.imaging import (
    IMAGENET_DEVIATION,
    IMAGENET_MEAN,
    Photo,
    Window,
    grow_box,
    grown,
    intersect_boxes,
    spread_nearest,
)
from wearwhere.hooks.labels import Labels
from wearwhere.hooks.people import Joints, Person

SIDE = 1024
POINTS = 6
TRUSTED = 0.02  # of the side: how far SAM may move the outline


@hookimpl
def clothing_labels(context: Context, photo: Photo, person: Person, joints: Joints) -> Labels:
    parser = context.using(clothing_labels=context.settings["parser"])
    rough: Labels = parser.call("clothing_labels", photo=photo, person=person, joints=joints)
    if not rough.index.any():
        return rough
    box = rough.window.box_of(rough.index)
    window = Window.over(intersect_boxes(grow_box(box, 0.08 * max(box[2:])), photo.box), SIDE)
    square = Window(window.box, SIDE, SIDE)
    was = rough.on(square) > 0
    masks = _masks(context, photo.view(square), was)
    best = max(masks, key=lambda mask: (mask & was).sum() / (mask | was).sum())
    # Far from the outline, SAM's disagreement is about who is meant, and the parser knows better.
    mask = (best & grown(was, TRUSTED * SIDE)) | grown(was, -TRUSTED * SIDE)
    labels = rough.on(window)
    index = spread_nearest(labels, labels > 0) * square.carry(mask, window)
    return Labels(index, window, np.maximum(rough.certainty_on(window), 128))


@torch.inference_mode()
def _masks(context: Context, pixels: np.ndarray, rough: np.ndarray) -> list[np.ndarray]:
    """SAM's three answers to a box and some points that are well inside `rough`."""
    model = _model(context.models.path("sam2"), context.models.path("sam2-config"))
    core = grown(rough, -TRUSTED * SIDE)
    inside = np.argwhere(core if core.any() else rough)[:, ::-1]
    points = inside[np.linspace(0, len(inside) - 1, POINTS + 2)[1:-1].astype(int)]
    x, y, width, height = cv2.boundingRect(rough.view(np.uint8))
    logits = model(
        pixel_values=torch.tensor((pixels - IMAGENET_MEAN) / IMAGENET_DEVIATION).permute(2, 0, 1)[
            None
        ],
        input_points=torch.tensor(points).float()[None, None],
        input_labels=torch.ones(1, 1, POINTS, dtype=torch.int64),
        input_boxes=torch.tensor([[[x, y, x + width, y + height]]]).float(),
    ).pred_masks[0, 0]
    return [
        cv2.resize(each, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC) > 0 for each in logits.numpy()
    ]


@cache
def _model(weights: Path, settings: Path) -> Sam2Model:
    config = Sam2Config.from_json_file(settings)
    return Sam2Model.from_pretrained(None, config=config, state_dict=load_file(weights)).eval()
