"""Runs inside GIMP: each case of ~/cases.json through the bridge's procedures."""

import json
import time
import traceback
from pathlib import Path

from gi.repository import Gegl, Gimp, Gio

HOME = Path.home()
PRECISIONS = {"16": "U16_NON_LINEAR", "linear": "FLOAT_LINEAR"}


def main():
    answers = {}
    for name, case in json.loads((HOME / "cases.json").read_text()).items():
        try:
            answers[name] = play(name, case)
        except Exception:
            answers[name] = {"crash": traceback.format_exc()}
    (HOME / "answers.json").write_text(json.dumps(answers))


def play(name, case):
    image = load(case["photo"])
    photo = image.get_layers()[0]
    if case.get("as") in PRECISIONS:
        image.convert_precision(getattr(Gimp.Precision, PRECISIONS[case["as"]]))
    elif case.get("as") == "grey":
        image.convert_grayscale()
    elif case.get("as") == "indexed":
        image.convert_indexed(0, 0, 256, False, False, "")
    if "canvas" in case:
        image.resize(*case["canvas"])
        group = Gimp.GroupLayer.new(image, "Mine")
        image.insert_layer(group, None, 0)
        image.reorder_item(photo, group, 0)
    answer = {"before": save(image, f"{name}-before"), "steps": []}
    active = photo
    for number, step in enumerate(case["steps"]):
        if "select" in step:
            image.select_rectangle(Gimp.ChannelOps.REPLACE, *step["select"])
        if "move" in step:
            _, x, y = active.get_offsets()
            active.set_offsets(x + step["move"][0], y + step["move"][1])
        if "paint" in step:
            *box, colour = step["paint"]
            buffer = active.get_buffer()
            buffer.set(
                Gegl.Rectangle.new(*box), "R'G'B'A u8", bytes([*colour, 255]) * box[2] * box[3]
            )
            buffer.flush()
        procedure = Gimp.get_pdb().lookup_procedure(f"wearwhere-{step['run']}")
        config = procedure.create_config()
        config.set_property("run-mode", Gimp.RunMode.NONINTERACTIVE)
        config.set_property("image", image)
        config.set_core_object_array("drawables", [photo if step.get("afresh") else active])
        for key, value in step.get("values", {}).items():
            config.set_property(key.replace("_", "-"), value)
        for key, path in step.get("open", {}).items():
            config.set_property(f"{key}-layer", load(path).get_layers()[0])
        start = time.perf_counter()
        result = procedure.run(config)
        seconds = time.perf_counter() - start
        failed = result.index(0) != Gimp.PDBStatusType.SUCCESS
        error = failed and Gimp.get_pdb().get_last_error()
        active = image.get_selected_layers()[0]
        answer["steps"].append(
            {
                "error": error,
                "seconds": seconds,
                "layers": tree(image.get_layers()),
                "after": None if case.get("timing") else save(image, f"{name}-{number}"),
            }
        )
    for each in Gimp.get_images():
        each.delete()
    return answer


def load(path):
    return Gimp.file_load(Gimp.RunMode.NONINTERACTIVE, Gio.File.new_for_path(path))


def tree(layers):
    return [
        {
            "name": layer.get_name(),
            "masked": bool(layer.get_mask()),
            "visible": layer.get_visible(),
            "inside": tree(layer.get_children()) if layer.is_group() else [],
        }
        for layer in layers
    ]


def save(image, name):
    """What is seen, in the image's own colours if it has a profile."""
    seen = Gimp.Layer.new_from_visible(image, image, "seen")
    own = image.get_color_profile() and image.get_precision() == Gimp.Precision.U8_NON_LINEAR
    area = Gegl.Rectangle.new(0, 0, image.get_width(), image.get_height())
    pixels = seen.get_buffer().get(area, 1.0, None if own else "R'G'B'A u16", Gegl.AbyssPolicy.NONE)
    (HOME / name).write_bytes(pixels)
    return {
        "raw": str(HOME / name),
        "shape": [area.height, area.width, 4],
        "bits": 8 if own else 16,
        "order": "RGBA",
    }
