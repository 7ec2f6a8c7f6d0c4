"""Pixels as bare files. Editors have no fast encoder, and PNG would take longer than the edit."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from wearwhere.core.errors import InputError
from wearwhere.core.imaging import Layer, Metadata, Photo, Window, encode_png, to_depth
from wearwhere.core.imaging.read import MOST_MEGAPIXELS
from wearwhere.core.operation import FILE_KINDS, Kind, Operation
from wearwhere.core.outputs import save_files
from wearwhere.core.result import Edit, Result

PREVIEW = 720
CHANNELS = {"RGB": 3, "RGBA": 4, "BGRA": 4}


def with_raw_photos(operation: Operation, arguments: Mapping[str, Any]) -> dict[str, Any]:
    read = dict(arguments)
    for parameter in operation.parameters:
        value = read.get(parameter.name)
        if parameter.kind in FILE_KINDS and isinstance(value, dict) and "raw" in value:
            photo = _read(value)
            read[parameter.name] = photo.stored if parameter.kind is Kind.LABEL_MAP else photo
    return read


def _read(described: Mapping[str, Any]) -> Photo:
    name = str(described.get("name", described["raw"]))
    try:
        height, width = described["height"], described["width"]
        if not 0 < width * height <= MOST_MEGAPIXELS * 1e6:
            raise InputError(f"{name}: empty, or larger than {MOST_MEGAPIXELS} megapixels")
        depth = {8: "u1", 16: "u2"}[described["bits"]]
        order = described.get("order", "RGBA")
        pixels = np.fromfile(described["raw"], depth).reshape(height, width, CHANNELS[order])
        profile = Path(described["profile"]).read_bytes() if described.get("profile") else None
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{name}: cannot read these raw pixels ({error!r})") from error
    if order == "RGB":
        return Photo(pixels, name, Metadata(profile=profile))
    opaque = cv2.minMaxLoc(cv2.extractChannel(pixels, 3))[0] == np.iinfo(pixels.dtype).max
    if order == "BGRA":
        pixels = cv2.cvtColor(pixels, cv2.COLOR_BGRA2RGB if opaque else cv2.COLOR_BGRA2RGBA)
    elif opaque:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB)
    return Photo(pixels, name, Metadata(profile=profile))


def write_layers(
    result: Result, arguments: Mapping[str, Any], folder: Path
) -> list[dict[str, Any]]:
    """Each picture of a result, the main one first, as RGBA files and a preview in `folder`."""
    edits = [result, *result.companions.values()] if isinstance(result, Edit) else [result]
    given = {id(value): name for name, value in arguments.items() if isinstance(value, Photo)}
    files: dict[str, bytes] = {}

    def stored(content: bytes, suffix: str) -> str:
        files[name := f"{len(files)}.{suffix}"] = content
        return str(folder / name)

    pictures = []
    for edit in edits:
        if isinstance(edit, Edit):
            base, layers = edit.original, edit.layers
        else:
            base, layers = Photo(edit.image), []
        shown = _preview(base, layers)
        on = given.get(id(base))
        if not on:
            # What was made for a photo, and has its size, lies on it.
            alike = [name for name in given.values() if arguments[name].box == base.box]
            on = alike[0] if alike and edit is result else None
            if not on or not any(layer.guide for layer in layers):
                rgba = (
                    base.stored
                    if base.stored.shape[2] == 4
                    else cv2.cvtColor(base.stored, cv2.COLOR_RGB2RGBA)
                )
                layers = [Layer("Picture", to_depth(rgba, np.uint8), (0, 0)), *layers]
        described = [
            {
                "name": layer.name,
                "box": layer.box,
                "erases": layer.erases,
                "guide": layer.guide,
                "solid": int(np.count_nonzero(layer.pixels[..., 3] == 255)),
                "pixels": stored(layer.pixels.tobytes(), "rgba"),
                "mask": None if layer.hidden is None else stored((~layer.hidden).tobytes(), "grey"),
            }
            for layer in layers
        ]
        pictures.append(
            {
                "on": on,
                "size": base.box[2:],
                "layers": described,
                "preview": stored(encode_png(shown), "png"),
            }
        )
    save_files(folder, files, [])
    return pictures


def _preview(base: Photo, layers: list[Layer]) -> np.ndarray:
    """Made small from the start: flattening a large photo would cost more than it shows."""
    grid = Window.over(base.box, PREVIEW)
    picture = base.view(grid)
    for layer in layers:
        window = Window.over(layer.box)
        step = max(int(0.5 / grid.scale), 1)
        sparse = Window(window.box, *layer.pixels[::step, ::step].shape[1::-1])
        colours, alpha = layer.pixels[::step, ::step, :3], layer.alpha[::step, ::step]
        weight = np.ascontiguousarray(alpha[..., None] / np.float32(255))
        tinted = (np.full_like(colours, 255) if layer.erases else colours) * weight
        over = sparse.carry(
            cv2.blur(np.dstack([tinted, weight]), (1, 1) if grid.scale > 0.7 else (2, 2)),
            grid,
            smooth=True,
        )
        picture = cv2.convertScaleAbs(picture * (1 - over[..., 3:]) + over[..., :3])
    return picture
