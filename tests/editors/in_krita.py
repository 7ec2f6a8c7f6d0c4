"""Runs inside Krita: each case of ~/cases.json through the bridge's `run`."""

import json
import sys
import time
import traceback
from pathlib import Path

from krita import Krita, Selection

HOME = Path.home()
SRGB = "sRGB-elle-V2-srgbtrc.icc"
SPACES = {
    "16": ("RGBA", "U16", SRGB),
    "linear": ("RGBA", "F32", "sRGB-elle-V2-g10.icc"),
    "grey": ("GRAYA", "U8", "Gray-D50-elle-V2-srgbtrc.icc"),
}


def main(*_):
    sys.path.insert(0, str(HOME / ".local/share/krita/pykrita"))
    Krita.instance().setBatchmode(True)
    answers = {}
    for name, case in json.loads((HOME / "cases.json").read_text()).items():
        try:
            answers[name] = play(name, case)
        except Exception:
            answers[name] = {"crash": traceback.format_exc()}
    (HOME / "answers.json").write_text(json.dumps(answers))


def play(name, case):
    from wearwhere_bridge import run
    from wearwhere_bridge.bridge.client import BridgeError

    document = load(case["photo"])
    photo = document.topLevelNodes()[0]
    if "as" in case:
        document.setColorSpace(*SPACES[case["as"]])
    if "canvas" in case:
        width, height, x, y = case["canvas"]
        document.resizeImage(-x, -y, width, height)
        group, copy = document.createGroupLayer("Mine"), photo.duplicate()
        group.addChildNode(copy, None)
        document.rootNode().addChildNode(group, None)
        photo.remove()
        photo = copy
    answer = {"before": save(document, f"{name}-before"), "steps": []}
    active = photo
    for number, step in enumerate(case["steps"]):
        if "select" in step:
            selection = Selection()
            selection.select(*step["select"], 255)
            document.setSelection(selection)
        if "move" in step:
            active.move(
                active.position().x() + step["move"][0], active.position().y() + step["move"][1]
            )
        if "paint" in step:
            *box, colour = step["paint"]
            active.setPixelData(bytes([*colour[::-1], 255]) * box[2] * box[3], *box)
        document.refreshProjection()
        others = {key: load(path) for key, path in step.get("open", {}).items()}
        values = {
            **step.get("values", {}),
            **{k: (d, d.topLevelNodes()[0]) for k, d in others.items()},
        }
        start, error = time.perf_counter(), False
        try:
            run(step["run"], document, photo if step.get("afresh") else active, **values)
            document.waitForDone()
        except BridgeError as refusal:
            error = str(refusal)
        seconds = time.perf_counter() - start
        newest = [
            n for n in photo.parentNode().childNodes() if n.name() == f"wearwhere: {step['run']}"
        ]
        inside = newest[-1].childNodes() if newest else []
        active = next(
            (node for node in inside if node.name() in ("Person", "Labels")),
            inside[0] if inside else photo,
        )
        after = None if case.get("timing") else save(document, f"{name}-{number}")
        answer["steps"].append(
            {
                "error": error,
                "seconds": seconds,
                "layers": tree(document.rootNode()),
                "after": after,
            }
        )
    for each in Krita.instance().documents():
        each.close()
    return answer


def load(path):
    document = Krita.instance().openDocument(path)
    document.setBatchmode(True)
    document.waitForDone()
    return document


def tree(group):
    return [
        {
            "name": node.name(),
            "masked": any(child.type() == "transparencymask" for child in node.childNodes()),
            "visible": node.visible(),
            "inside": tree(node),
        }
        for node in reversed(group.childNodes())
        if node.type().endswith("layer")
    ]


def save(document, name):
    """What is seen, in the document's own colours if they are 8 or 16 bits of RGB."""
    document.refreshProjection()
    document.waitForDone()
    seen = document
    if document.colorModel() != "RGBA" or document.colorDepth() not in ("U8", "U16"):
        seen = document.clone()
        seen.flatten()
        seen.setColorSpace(*SPACES["16"])
        seen.refreshProjection()
        seen.waitForDone()
    (HOME / name).write_bytes(seen.pixelData(0, 0, seen.width(), seen.height()))
    return {
        "raw": str(HOME / name),
        "shape": [seen.height(), seen.width(), 4],
        "bits": int(seen.colorDepth()[1:]),
        "order": "BGRA",
    }
