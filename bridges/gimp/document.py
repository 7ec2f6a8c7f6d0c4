"""GIMP's images and layers."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gi.repository import Babl, Gegl, Gimp

from ..client import BridgeError
from ..editor import GUIDE_OPACITY, WHOLE, Box, Editor, Note, Picture

PARASITE = "wearwhere"
PERSISTENT_AND_UNDOABLE = 3


class GimpPicture(Picture):
    def __init__(self, image: Any, layer: Any = None) -> None:
        self.image, self.layer = image, layer
        self.document, self.document_name = image.get_id(), image.get_name()
        self.key = str(layer.get_tattoo()) if layer else WHOLE
        self.name = layer.get_name() if layer else "whole image"
        self.visible = layer.get_visible() if layer else True
        parent = layer.get_parent() if layer else None
        self.group = GimpPicture(image, parent) if parent else None

    @classmethod
    def of(cls, drawable: Any) -> GimpPicture:
        """A mask stands for its layer, and a channel for its image."""
        layer = Gimp.Layer.from_mask(drawable) if drawable.is_layer_mask() else drawable
        return cls(drawable.get_image(), layer if layer.is_layer() else None)

    def box(self) -> Box:
        if not self.layer:
            return (0, 0, self.image.get_width(), self.image.get_height())
        _, x, y = self.layer.get_offsets()
        return (x, y, self.layer.get_width(), self.layer.get_height())

    def selection(self) -> Box | None:
        _, selected, left, top, right, bottom = Gimp.Selection.bounds(self.image)
        return (left, top, right - left, bottom - top) if selected else None

    def note(self) -> Note | None:
        parasite = self.layer.get_parasite(PARASITE) if self.layer else None
        return json.loads(bytes(parasite.get_data())) if parasite else None

    def export(self, path: Path, box: Box, labels: bool) -> dict[str, Any]:
        layer = self.layer or Gimp.Layer.new_from_visible(self.image, self.image, "visible")
        deep = not labels and not self._precision().startswith("u8")
        x, y, _, _ = self.box()
        area = Gegl.Rectangle.new(box[0] - x, box[1] - y, *box[2:])
        # babl spends half a second in each process on finding a way to add alpha.
        alpha = "A" if layer.has_alpha() else ""
        encoding = self._encoding(layer, f"{alpha} {'u16' if deep else 'u8'}", labels)
        path.write_bytes(layer.get_buffer().get(area, 1.0, encoding, Gegl.AbyssPolicy.NONE))
        if not self.layer:
            layer.delete()
        described: dict[str, Any] = {"bits": 16 if deep else 8, "order": f"RGB{alpha}"}
        if not labels and self._has_own_colours():
            profile = self.image.get_color_profile()
            profile = profile.new_srgb_trc_from_color_profile() if self._is_linear() else profile
            described["profile"] = str(path.with_suffix(".icc"))
            path.with_suffix(".icc").write_bytes(bytes(profile.get_icc_profile()))
        return described

    def add_result(
        self,
        name: str,
        layers: list[dict[str, Any]],
        note: Note,
        replaced: Picture | None,
        hidden: list[Picture],
    ) -> None:
        image = self.image
        if not image.is_valid() or (self.layer and not self.layer.is_valid()):
            raise BridgeError(f"{self.title} is no longer open.")
        self.check_editable()
        image.undo_group_start()
        try:
            group = Gimp.GroupLayer.new(image, name)
            old = (
                replaced.layer
                if isinstance(replaced, GimpPicture) and replaced.layer.is_valid()
                else None
            )
            under = old or self.layer
            image.insert_layer(
                group, under and under.get_parent(), image.get_item_position(under) if under else 0
            )
            if old:
                image.remove_layer(old)
                group.set_name(name)
            added = [self._add_layer(group, described) for described in layers]
            # An eraser acts on what is below the group only if the group lets it through.
            self._set_mode(
                group,
                Gimp.LayerMode.PASS_THROUGH
                if any(each["erases"] for each in layers)
                else Gimp.LayerMode.NORMAL,
            )
            boxes = {
                each.key: each.box() for each in (GimpPicture(image, layer) for layer in added)
            }
            group.attach_parasite(
                Gimp.Parasite.new(
                    PARASITE,
                    PERSISTENT_AND_UNDOABLE,
                    json.dumps({**note, "layers": boxes}).encode(),
                )
            )
            for guide in hidden:
                assert isinstance(guide, GimpPicture)
                if guide.layer and guide.layer.is_valid():
                    guide.layer.set_visible(False)
            main = [
                layer for layer, described in zip(added, layers, strict=True) if described["main"]
            ]
            image.set_selected_layers(main or [group])
        finally:
            image.undo_group_end()
        Gimp.displays_flush()

    def check_editable(self) -> None:
        if self.image.get_base_type() == Gimp.ImageBaseType.INDEXED:
            raise BridgeError(
                "An indexed image has too few colours. Choose Image > Mode > RGB first."
            )

    def _add_layer(self, group: Any, described: dict[str, Any]) -> Any:
        x, y, width, height = described["box"]
        grey = self.image.get_base_type() == Gimp.ImageBaseType.GRAY
        kind = Gimp.ImageType.GRAYA_IMAGE if grey else Gimp.ImageType.RGBA_IMAGE
        opacity = 100 * GUIDE_OPACITY if described["guide"] else 100
        layer = Gimp.Layer.new(
            self.image, described["name"], width, height, kind, opacity, Gimp.LayerMode.NORMAL
        )
        layer.set_offsets(x, y)
        _fill(layer, self._encoding(layer, "A u8", described["guide"]), described["pixels"])
        self._set_mode(
            layer, Gimp.LayerMode.ERASE if described["erases"] else Gimp.LayerMode.NORMAL
        )
        self.image.insert_layer(layer, group, 0)
        if not described["guide"]:
            mask = layer.create_mask(Gimp.AddMaskType.WHITE)
            if described["mask"]:
                _fill(mask, "Y u8", described["mask"])
            layer.add_mask(mask)
            layer.set_edit_mask(False)
        return layer

    def _set_mode(self, layer: Any, mode: Any) -> None:
        layer.set_mode(mode)
        if mode == Gimp.LayerMode.NORMAL:  # GIMP blends in linear light, and the host does not
            spaces = Gimp.LayerColorSpace
            layer.set_composite_space(
                spaces.RGB_PERCEPTUAL if self._is_linear() else spaces.RGB_NON_LINEAR
            )

    def _precision(self) -> str:
        return str(self.image.get_precision().value_nick)

    def _is_linear(self) -> bool:
        profile = self.image.get_color_profile()
        return (
            bool(profile.is_linear())
            if profile
            else not self._precision().endswith(("non-linear", "perceptual"))
        )

    def _has_own_colours(self) -> bool:
        return self.image.get_base_type() == Gimp.ImageBaseType.RGB and bool(
            self.image.get_color_profile()
        )

    def _encoding(self, layer: Any, ending: str, plain: bool) -> str:
        """A babl format's name, with the image's own primaries, so that no colour is clipped."""
        if plain or not self._has_own_colours():
            return f"R'G'B'{ending}"
        model = "R~G~B~" if self._is_linear() else "R'G'B'"
        return str(Babl.get_name(Babl.format_with_space(model + ending, layer.get_format())))


def _fill(drawable: Any, encoding: str, path: str) -> None:
    buffer = drawable.get_buffer()
    buffer.set(
        Gegl.Rectangle.new(0, 0, drawable.get_width(), drawable.get_height()),
        encoding,
        Path(path).read_bytes(),
    )
    buffer.flush()


class GimpEditor(Editor):
    def __init__(self, interactive: bool) -> None:
        self._interactive = interactive

    def pictures(self) -> list[Picture]:
        def inside(image: Any, layers: list[Any]) -> Iterator[Picture]:
            for layer in layers:
                yield GimpPicture(image, layer)
                yield from inside(image, layer.get_children() if layer.is_group() else [])

        return [
            each
            for image in Gimp.get_images()
            for each in (GimpPicture(image), *inside(image, image.get_layers()))
        ]

    def new_image(self, width: int, height: int) -> Picture:
        image = Gimp.Image.new(width, height, Gimp.ImageBaseType.RGB)
        if self._interactive:
            Gimp.Display.new(image)
        return GimpPicture(image)

    def offer_palette(self, name: str, legend: list[tuple[str, list[int]]]) -> None:
        palette = Gimp.Palette.get_by_name(name)
        if not palette:
            palette = Gimp.Palette.new(name)
            for label, colour in legend:
                palette.add_entry(label, Gegl.Color.new(f"#{bytes(colour).hex()}"))
        Gimp.context_set_palette(palette)
