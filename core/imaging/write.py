"""Encoding pictures."""

import io
import struct
import zipfile
from collections.abc import Sequence
from typing import Any
from xml.etree import ElementTree

import cv2
import numpy as np
from PIL import Image, PngImagePlugin, TiffImagePlugin

from wearwhere.core.imaging.layers import Layer
from wearwhere.core.imaging.metadata import composite_xmp, exif_of
from wearwhere.core.imaging.photo import Metadata, Photo, to_depth
from wearwhere.core.imaging.window import Window

PNG_LEVEL = 1  # four times as fast as Pillow's default, for files about a tenth larger
_JPEG = {"format": "JPEG", "quality": 97, "subsampling": 0}
_TIFF = {"format": "TIFF"}
_OPTIONS: dict[str, dict[str, Any]] = {
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
    ".webp": {"format": "WEBP", "lossless": True, "exact": True, "method": 1, "quality": 20},
    ".avif": {"format": "AVIF", "quality": 95, "subsampling": "4:4:4", "speed": 8},
    ".tif": _TIFF,
    ".tiff": _TIFF,
}
SUFFIXES = (".png", *_OPTIONS, ".ora")
_TIFF_XMP = 700
_PNG_HEADER_END = 33  # the signature and IHDR


def encode_edit(suffix: str, image: np.ndarray, original: Photo, layers: Sequence[Layer]) -> bytes:
    """`image`, which is `layers` over `original`, with the metadata that an edit carries."""
    metadata = original.metadata
    if suffix == ".png":
        return encode_png(image, metadata, edited=True)
    if suffix == ".ora":
        return _encode_ora(image, original, layers)
    options = {**_OPTIONS[suffix], **_inherited(metadata), "xmp": composite_xmp(metadata)}
    if options["format"] == "TIFF":
        options["tiffinfo"] = {**options.pop("exif", {}), _TIFF_XMP: options["xmp"]}
        if image.dtype == np.uint16:
            return _encode_deep_tiff(image, options)
    if options["format"] == "JPEG" and metadata.quantisation:
        options["qtables"] = _finer_tables(options, metadata.quantisation)
        del options["quality"]
    pixels = Photo(image).pixels if options["format"] == "JPEG" else to_depth(image, np.uint8)
    return _encoded(Image.fromarray(pixels), options)


def encode_png(image: np.ndarray, metadata: Metadata | None = None, edited: bool = False) -> bytes:
    """`image` (H, W, 3 or 4), uint8 or uint16. `edited` marks it as a composite."""
    metadata = metadata or Metadata()
    texts = PngImagePlugin.PngInfo()
    if edited:
        texts.add_itxt("XML:com.adobe.xmp", composite_xmp(metadata).decode())
    options = {"format": "PNG", "pnginfo": texts, **_inherited(metadata)}
    # OpenCV writes the pixels, faster than Pillow and at 16 bits too. Pillow writes the chunks of
    # metadata, around one pixel, and they go in after the header.
    around = _encoded(Image.new("RGB", (1, 1)), options)
    chunks = around[_PNG_HEADER_END : around.rindex(b"IDAT") - 4]
    order = cv2.COLOR_RGBA2BGRA if image.shape[2] == 4 else cv2.COLOR_RGB2BGR
    png = cv2.imencode(".png", cv2.cvtColor(image, order))[1].tobytes()
    return png[:_PNG_HEADER_END] + chunks + png[_PNG_HEADER_END:]


def encode_indices(index: np.ndarray, palette: np.ndarray) -> bytes:
    """`index` (H, W) as a PNG whose pixel values are the indices, shown in `palette` (N, 3)."""
    if index.dtype == np.uint16:
        return _encoded(Image.fromarray(index), {"format": "PNG", "compress_level": PNG_LEVEL})
    image = Image.fromarray(index)
    image.putpalette(palette.astype(np.uint8).tobytes())
    return _encoded(image, {"format": "PNG", "compress_level": PNG_LEVEL, "bits": 8})


def _finer_tables(options: dict[str, Any], had: Sequence[Sequence[int]]) -> list[list[int]]:
    """Ours, but nowhere coarser than those that the photo came with."""
    sample: Any = Image.open(io.BytesIO(_encoded(Image.new("RGB", (1, 1)), options)))
    return [
        np.minimum(ours, had[min(n, len(had) - 1)]).tolist()
        for n, ours in sample.quantization.items()
    ]


def _encode_deep_tiff(image: np.ndarray, options: dict[str, Any]) -> bytes:
    """Pillow writes the tags, for the same bytes as a wider 8-bit picture, and two are mended."""
    height, width, channels = image.shape
    as_bytes = image.astype("<u2").view(np.uint8).reshape(height, 2 * width, channels)
    tiff = bytearray(_encoded(Image.fromarray(as_bytes), options))
    (start,) = struct.unpack_from("<I", tiff, 4)
    for entry in range(start + 2, start + 2 + 12 * struct.unpack_from("<H", tiff, start)[0], 12):
        tag, _, _, value = struct.unpack_from("<HHII", tiff, entry)
        if tag == TiffImagePlugin.IMAGEWIDTH:
            struct.pack_into("<I", tiff, entry + 8, width)
        elif tag == TiffImagePlugin.BITSPERSAMPLE:
            struct.pack_into(f"<{channels}H", tiff, value, *[16] * channels)
    return bytes(tiff)


def _inherited(metadata: Metadata) -> dict[str, Any]:
    options = {"exif": exif_of(metadata), "dpi": metadata.dpi, "icc_profile": metadata.profile}
    return {name: value for name, value in options.items() if value}


def _encoded(image: Image.Image, options: dict[str, Any]) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, **options)
    return buffer.getvalue()


def _without_mask(layer: Layer, original: Photo) -> list[Layer]:
    """OpenRaster has no masks, so what hides a layer is laid over it again as a layer."""
    if layer.hidden is None:
        return [layer]
    cover = to_depth(layer.hidden * (layer.pixels[..., 3] > 0), original.stored.dtype)
    pixels = np.dstack([original.stored[Window.over(layer.box).slices][..., :3], cover])
    return [layer, Layer(f"In front of {layer.name.lower()}", pixels, layer.offset)]


def _encode_ora(image: np.ndarray, original: Photo, layers: Sequence[Layer]) -> bytes:
    """OpenRaster 0.0.5: a zip of PNGs, listed from the top layer down."""
    metadata = original.metadata
    height, width = image.shape[:2]
    root = ElementTree.Element("image", version="0.0.5", w=str(width), h=str(height))
    if metadata.dpi:
        root.attrib |= {"xres": str(round(metadata.dpi[0])), "yres": str(round(metadata.dpi[1]))}
    stack = ElementTree.SubElement(root, "stack")
    files = {}
    layers = [each for layer in layers for each in _without_mask(layer, original)]
    for number, layer in enumerate([*reversed(layers), Layer("Original", original.stored, (0, 0))]):
        file = f"data/layer{number}.png"
        files[file] = encode_png(layer.pixels, metadata, edited=number < len(layers))
        x, y = map(str, layer.offset)
        mode = {"composite-op": "svg:dst-out" if layer.erases else "svg:src-over"}
        ElementTree.SubElement(stack, "layer", mode, name=layer.name, src=file, x=x, y=y)
    thumbnail = Image.fromarray(to_depth(image, np.uint8))
    thumbnail.thumbnail((256, 256))
    files = {
        "mimetype": b"image/openraster",  # first, and stored, as the format demands
        "stack.xml": ElementTree.tostring(root, "utf-8", xml_declaration=True),
        **files,
        "mergedimage.png": encode_png(image, metadata, edited=True),
        "Thumbnails/thumbnail.png": encode_png(np.asarray(thumbnail)),
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return buffer.getvalue()
