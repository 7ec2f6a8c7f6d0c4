"""One use of an operation in an editor: its values, its runs, and putting the result in."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

from .client import BridgeError, Call, operations, read_record
from .editor import Box, Editor, Note, Picture

NOTE_VERSION = 1
PICTURE_KINDS = ("photo", "edited photo", "label map", "photo or JSON")
PALETTE = "wearwhere labels"


def label_of(name: str) -> str:
    return name.replace("_", " ").replace("-", " ").capitalize()


class Job:
    """`values` are by parameter. One for a picture is a `Picture`, a file's path, or None."""

    def __init__(self, editor: Editor, operation: dict[str, Any], active: Picture | None) -> None:
        self.editor, self.operation, self.pictures = editor, operation, editor.pictures()
        self.parameters: list[dict[str, Any]] = operation["parameters"]
        self.values: dict[str, Any] = {each["name"]: each["default"] for each in self.parameters}
        self.seed = 0
        self.edited = self.edited_in(operation)
        self._replaced: Picture | None = None
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._exported: dict[object, dict[str, Any]] = {}
        self._asked: object = None
        self._runs = 0
        self.call: Call | None = None
        if self.edited and active:
            self._start_from(active)

    @staticmethod
    def edited_in(operation: dict[str, Any]) -> str | None:
        """The parameter for the photo that the result goes on."""
        kinds = "edited photo", "photo"
        return next(
            (p["name"] for kind in kinds for p in operation["parameters"] if p["kind"] == kind),
            None,
        )

    def run(self) -> dict[str, Any]:
        """For scripts, which can wait."""
        call = self.start()
        while not call.wait(1):
            pass
        return call.result()

    def start(self) -> Call:
        """Run with the present values, unless that has been done and went well."""
        arguments = self._arguments()
        if self.call and self._asked == (arguments, self.seed) and not self._failed(self.call):
            return self.call
        self.cancel()
        self._asked, self._runs = (arguments, self.seed), self._runs + 1
        layers = str(self._scratch() / f"result-{self._runs}")
        params = {"operation": self.operation["name"], "arguments": arguments, "layers": layers}
        self.call = Call("run", {**params, "seed": self.seed})
        return self.call

    def cancel(self) -> None:
        if self.call:
            self.call.cancel()

    def close(self) -> None:
        self.cancel()
        if self._folder:
            self._folder.cleanup()

    def commit(self, result: dict[str, Any]) -> None:
        """Put a finished run's layers into the documents."""
        title = f"wearwhere: {self.operation['name']}"
        for number, picture in enumerate(result["pictures"]):
            photo = self.values.get(picture["on"])
            if not isinstance(photo, Picture):
                photo = self.editor.new_image(*picture["size"])
            x, y, _, _ = photo.box()
            layers = [
                {**each, "box": (each["box"][0] + x, each["box"][1] + y, *each["box"][2:])}
                for each in picture["layers"]
            ]
            # The layer to move or paint on next is the one that the note's box is about.
            main = max(layers, key=lambda each: each["solid"], default=None)
            layers = [{**each, "main": each is main} for each in layers]
            used = [self.values[p["name"]] for p in self.parameters if p["kind"] == "label map"]
            guides = [
                each
                for each in used
                if isinstance(each, Picture) and each.document == photo.document
            ]
            on_edited = number == 0 and picture["on"] == self.edited
            replaced = (
                self._replaced
                if on_edited and self._replaced and self._replaced.document == photo.document
                else None
            )
            note = self._note(photo, result, any(layer["guide"] for layer in layers))
            photo.add_result(title, layers, note, replaced, guides)
            if note["guide"]:
                legends = [
                    p["legend"] for each in operations() for p in each["parameters"] if p["legend"]
                ]
                self.editor.offer_palette(PALETTE, legends[0])

    def _start_from(self, active: Picture) -> None:
        """Inside one of our groups, the photo is the one under it, and its last edit is redone."""
        group: Picture | None = active
        while group and not self._read_note(group):
            group = group.group
        note = group and self._read_note(group)
        photo = (self._find(note["photo"], active) if note else None) or active
        self.values[str(self.edited)] = photo
        ours = [
            (each, found)
            for each in self.pictures
            if (found := self._read_note(each)) and photo.is_same(self._find(found["photo"], each))
        ]
        ours.sort(key=lambda pair: not pair[0].is_same(group))
        again = [
            pair
            for pair in ours
            if pair[1]["operation"] == self.operation["name"] and not pair[1]["guide"]
        ]
        if note and again and (again[0][0].is_same(group) or note["guide"]):
            self._redo(*again[0])
        maps = [p for p in self.parameters if p["kind"] == "label map" and p["of"] == self.edited]
        painted = [
            self._find({"key": key}, each)
            for each, found in ours
            if found["guide"] and each.visible
            for key in found["layers"]
        ]
        for parameter, layer in zip(
            sorted(maps, key=lambda p: not p["required"]),
            [p for p in painted if p and p.visible][:1],
            strict=False,
        ):
            self.values[parameter["name"]] = layer

    def _redo(self, group: Picture, note: Note) -> None:
        self._replaced, self.seed = group, note["seed"]
        for name, value in note["values"].items():
            if name in self.values:
                self.values[name] = self._find(value, group) if isinstance(value, dict) else value
        now = [
            (was, layer.box())
            for key, was in note["layers"].items()
            if (layer := self._find({"key": key}, group))
        ]
        moved = [(was, box) for was, box in now if tuple(was) != box]
        for name, (x, y, width, height) in note["boxes"].items() if moved else ():
            was, box = max(moved, key=lambda pair: pair[0][3])
            left, top, _, _ = self.values[str(self.edited)].box()
            zoom = box[3] / was[3]
            corner = (
                box[0] + zoom * (x + left - was[0]) - left,
                box[1] + zoom * (y + top - was[1]) - top,
            )
            self.values[name] = _as_text((*corner, zoom * width, zoom * height))

    def _note(self, photo: Picture, result: dict[str, Any], guide: bool) -> Note:
        def stored(value: object) -> object:
            if not isinstance(value, Picture):
                return value
            return {
                "key": value.key,
                **({} if value.document == photo.document else {"document": value.document_name}),
            }

        boxes = [p["name"] for p in self.parameters if p["kind"] == "box" and p["name"] in result]
        return {
            "version": NOTE_VERSION,
            "operation": self.operation["name"],
            "photo": stored(photo),
            "guide": guide,
            "seed": self.seed,
            "values": {
                name: stored(value) for name, value in self.values.items() if name != self.edited
            },
            "boxes": {name: result[name] for name in boxes},
        }

    @staticmethod
    def _read_note(picture: Picture) -> Note | None:
        note = picture.note()
        return note if note and note.get("version") == NOTE_VERSION else None

    def _find(self, stored: dict[str, str], beside: Picture) -> Picture | None:
        for picture in self.pictures:
            there = (
                picture.document_name == stored["document"]
                if "document" in stored
                else picture.document == beside.document
            )
            if there and picture.key == stored["key"]:
                return picture
        return None

    def _arguments(self) -> dict[str, Any]:
        arguments = {}
        for parameter in self.parameters:
            name, value = parameter["name"], self.values[parameter["name"]]
            if isinstance(value, Picture):
                value = self._export(parameter, value)
            elif value in (None, "") and parameter["required"]:
                raise BridgeError(f"Choose the {label_of(name).lower()}: {parameter['help']}.")
            elif value in (None, "") and parameter["kind"] in ("person", "box"):
                value = self._selected(parameter)
            if value not in (None, ""):
                arguments[name] = value
        return arguments

    def _selected(self, parameter: dict[str, Any]) -> str | None:
        """A selection is about its document's edited photo, and is its box if it has one."""
        photo, edited = self.values[parameter["of"]], self.values.get(str(self.edited))
        if not isinstance(photo, Picture) or not (selection := photo.selection()):
            return None
        if (
            parameter["of"] != self.edited
            and isinstance(edited, Picture)
            and edited.document == photo.document
        ):
            return None
        if parameter["kind"] != "box" and any(
            p["kind"] == "box" and p["of"] == parameter["of"] for p in self.parameters
        ):
            return None
        x, y, _, _ = photo.box()
        return _as_text((selection[0] - x, selection[1] - y, *selection[2:]))

    def _export(self, parameter: dict[str, Any], picture: Picture) -> dict[str, Any]:
        labels, under = parameter["kind"] == "label map", self.values.get(parameter["of"])
        box: Box = (
            under.box()
            if labels and isinstance(under, Picture) and under.document == picture.document
            else picture.box()
        )
        if min(box[2:]) < 1:
            raise BridgeError(f"{picture.title} is empty.")
        key = picture.document, picture.key, box, labels
        if key not in self._exported:
            path = self._scratch() / f"{len(self._exported)}.raw"
            described = {"raw": str(path), "name": picture.title, "width": box[2], "height": box[3]}
            self._exported[key] = {**described, **picture.export(path, box, labels)}
        return self._exported[key]

    def _scratch(self) -> Path:
        if not self._folder:
            self._folder = tempfile.TemporaryDirectory(
                dir=read_record()["folder"], ignore_cleanup_errors=True
            )
        return Path(self._folder.name)

    @staticmethod
    def _failed(call: Call) -> bool:
        try:
            return call.wait(0) and not call.result()
        except BridgeError:
            return True


def _as_text(box: tuple[float, ...]) -> str:
    return ",".join(str(round(value)) for value in box)
