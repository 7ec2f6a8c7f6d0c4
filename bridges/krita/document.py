"""Krita's documents and layers."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from krita import Krita, Selection

from ..client import BridgeError
from ..editor import GUIDE_OPACITY, WHOLE, Box, Editor, Note, Picture
from .qt import QtCore

Space = tuple[str, str, str]  # model, depth and profile
SRGB = "sRGB-elle-V2-srgbtrc.icc"


def _space(holder: Any) -> Space:
    return holder.colorModel(), holder.colorDepth(), holder.colorProfile()


def _is_plain(space: Space) -> bool:
    """Krita's API gives a profile's name, and nothing else of it."""
    name = space[2].lower()
    return (
        space[0] == "RGBA"
        and space[1] in ("U8", "U16")
        and name.startswith("srgb")
        and not any(word in name for word in ("g10", "linear", "labl", "g18", "rec709"))
    )


def _converted(pixels: Any, size: tuple[int, int], space: Space, to: Space) -> Any:
    """By Krita's own colour management, in a document of its own so that no undo step is made."""
    scratch = Krita.instance().createDocument(*size, "", *space, 72)
    scratch.setBatchmode(True)
    node = scratch.createNode("pixels", "paintlayer")
    scratch.rootNode().addChildNode(node, None)
    node.setPixelData(pixels, 0, 0, *size)
    scratch.setColorSpace(*to)
    scratch.waitForDone()
    pixels = node.pixelData(0, 0, *size)
    scratch.close()
    return pixels


class KritaPicture(Picture):
    def __init__(self, document: Any, node: Any = None) -> None:
        while node and node.type().endswith("mask"):
            node = node.parentNode()
        self.image, self.node = document, node
        self.document = document.rootNode().uniqueId().toString()
        self.document_name = Path(document.fileName()).name or document.name() or "Unnamed"
        self.key = node.uniqueId().toString() if node else WHOLE
        self.name = node.name() if node else "whole image"
        self.visible = node.visible() if node else True
        parent = node.parentNode() if node else None
        self.group = KritaPicture(document, parent) if parent and parent.parentNode() else None

    def box(self) -> Box:
        bounds = self.node.bounds() if self.node else self.image.bounds()
        return (bounds.x(), bounds.y(), bounds.width(), bounds.height())

    def selection(self) -> Box | None:
        found = self.image.selection()
        return (
            (found.x(), found.y(), found.width(), found.height())
            if found and found.width()
            else None
        )

    def note(self) -> Note | None:
        stored = bytes(self.image.annotation(f"wearwhere-{self.key}"))
        return json.loads(stored) if stored else None

    def export(self, path: Path, box: Box, labels: bool) -> dict[str, Any]:
        self.image.waitForDone()
        space = _space(self.node or self.image)
        pixels = self.node.projectionPixelData(*box) if self.node else self.image.pixelData(*box)
        if not _is_plain(space):
            to = "RGBA", "U8" if space[1] == "U8" else "U16", SRGB
            pixels, space = _converted(pixels, box[2:], space, to), to
        path.write_bytes(pixels)
        return {"bits": int(space[1][1:]), "order": "BGRA"}

    def add_result(
        self,
        name: str,
        layers: list[dict[str, Any]],
        note: Note,
        replaced: Picture | None,
        hidden: list[Picture],
    ) -> None:
        image = self.image
        old = replaced.node if isinstance(replaced, KritaPicture) else None
        under = old or self.node
        parent = under.parentNode() if under else image.rootNode()
        if not parent:
            raise BridgeError(f"{self.title} is no longer open.")
        # Built apart and attached last, which is one step to undo.
        group = image.createGroupLayer(name)
        added = [self._layer(described) for described in layers]
        for node in added:
            group.addChildNode(node, None)
        group.setPassThroughMode(True)  # erasers need it, and it rounds as the host does
        parent.addChildNode(group, under)
        if old:
            old.remove()
        for guide in hidden:
            if isinstance(guide, KritaPicture) and guide.node:
                guide.node.setVisible(False)
        image.refreshProjection()
        boxes = {each.key: each.box() for each in (KritaPicture(image, node) for node in added)}
        stored = QtCore.QByteArray(json.dumps({**note, "layers": boxes}).encode())
        image.setAnnotation(
            f"wearwhere-{group.uniqueId().toString()}", "How to run this again", stored
        )
        chosen = next(
            (node for node, described in zip(added, layers, strict=True) if described["main"]),
            group,
        )
        QtCore.QTimer.singleShot(100, lambda: image.setActiveNode(chosen))

    def _layer(self, described: dict[str, Any]) -> Any:
        box, space = described["box"], _space(self.image)
        pixels = bytearray(Path(described["pixels"]).read_bytes())
        pixels[0::4], pixels[2::4] = pixels[2::4], pixels[0::4]
        data, plain = (
            QtCore.QByteArray(pixels),
            ("RGBA", "U8", space[2] if _is_plain(space) else SRGB),
        )
        node = self.image.createNode(described["name"], "paintlayer")
        node.setPixelData(data if space == plain else _converted(data, box[2:], plain, space), *box)
        if described["erases"]:
            node.setBlendingMode("erase")
        if described["guide"]:
            node.setOpacity(round(255 * GUIDE_OPACITY))
            return node
        shown = Selection()
        shown.select(*box, 255)
        if described["mask"]:
            shown.setPixelData(QtCore.QByteArray(Path(described["mask"]).read_bytes()), *box)
        mask = self.image.createTransparencyMask("Mask")
        mask.setSelection(shown)
        node.addChildNode(mask, None)
        return node


class KritaEditor(Editor):
    def pictures(self) -> list[Picture]:
        def inside(document: Any, group: Any) -> Iterator[Picture]:
            for node in reversed(group.childNodes()):
                if node.type().endswith("layer"):
                    yield KritaPicture(document, node)
                    yield from inside(document, node)

        documents = Krita.instance().documents()
        return [each for d in documents for each in (KritaPicture(d), *inside(d, d.rootNode()))]

    def new_image(self, width: int, height: int) -> Picture:
        document = Krita.instance().createDocument(
            width, height, "wearwhere", "RGBA", "U8", SRGB, 72
        )
        if window := Krita.instance().activeWindow():
            window.addView(document)
        return KritaPicture(document)

    def offer_palette(self, name: str, legend: list[tuple[str, list[int]]]) -> None:
        from .palette import show_palette

        show_palette(name, legend)
