"""Turning a path, an array or a Pillow image into a `Photo`."""

import io
import os
import warnings
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
import pi_heif
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from wearwhere.core.errors import InputError
from wearwhere.core.imaging.metadata import inherited_metadata
from wearwhere.core.imaging.photo import Photo

pi_heif.register_heif_opener()

MOST_MEGAPIXELS = 160


def read_photo(source: object, name: str = "the image") -> Photo:
    """Read `source` upright. `name` stands for it in messages when it is not a file."""
    if isinstance(source, Photo):
        return source
    if isinstance(source, np.ndarray):
        return Photo(_from_array(source, name), name)
    with opened_image(source, name) as (image, name, path):
        deep = _sixteen_bit(image, path)  # first: once an image is decoded, its depth is forgotten
        _widen_key(image)
        metadata = inherited_metadata(image)
        return Photo(_eight_bit(image) if deep is None else deep, name, metadata)


def read_photos(sources: Mapping[str, object]) -> list[Photo]:
    """Several, by their names, side by side. None is decoded until all have been found fit."""
    for name, source in sources.items():
        if isinstance(source, str | os.PathLike):
            with opened_image(source, name):
                pass
    # Here too, because two threads that each set the filters would leave them wrong.
    with warnings.catch_warnings(action="ignore"), ThreadPoolExecutor(2) as readers:
        files = {
            name: readers.submit(read_photo, s, name)
            for name, s in sources.items()
            if isinstance(s, str | os.PathLike)
        }
        return [files[n].result() if n in files else read_photo(s, n) for n, s in sources.items()]


def photo_suffixes() -> set[str]:
    return {s for s, format in Image.registered_extensions().items() if format in Image.OPEN}


@contextmanager
def opened_image(source: object, name: str) -> Iterator[tuple[Image.Image, str, Path | None]]:
    """Open an image, and turn whatever goes wrong while it is decoded into an `InputError`."""
    try:
        if isinstance(source, Image.Image):
            file = getattr(source, "filename", "")
            yield _within_limit(source, name), name, Path(file) if file else None
            return
        if not isinstance(source, str | os.PathLike):
            kind = type(source).__name__
            raise InputError(f"{name} must be a path, an array or a Pillow image, not {kind}")
        name = os.fspath(source)
        if os.stat(source).st_size == 0:
            raise InputError(f"{name}: the file is empty")
        # Pillow warns of large photos, where our own limit holds, and of harmless damage to EXIF.
        with warnings.catch_warnings(action="ignore"), Image.open(name) as image:
            yield _within_limit(image, name), name, Path(name)
    except UnidentifiedImageError as error:
        raise InputError(f"{name}: not an image in a format that wearwhere reads") from error
    except Image.DecompressionBombError as error:
        raise InputError(f"{name}: larger than {MOST_MEGAPIXELS} megapixels") from error
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or f"the image is damaged ({error})"
        raise InputError(f"{name}: {' '.join(cause.split())}") from error


def _within_limit(image: Image.Image, name: str) -> Image.Image:
    if image.width * image.height > MOST_MEGAPIXELS * 1e6:
        raise InputError(f"{name}: larger than {MOST_MEGAPIXELS} megapixels")
    if image.width * image.height == 0:
        raise InputError(f"{name}: the image is empty")
    return image


def _widen_key(image: Image.Image) -> None:
    """Pillow widens a PNG's 2- and 4-bit greys, but only newer ones widen its transparent grey."""
    for tile in getattr(image, "tile", ()):
        white = 3 if tile.args == "L;2" else 15
        if tile.args in ("L;2", "L;4") and image.info.get("transparency", 255) <= white:
            image.info["transparency"] *= 255 // white


def _eight_bit(image: Image.Image) -> np.ndarray:
    profile = image.info.get("icc_profile")
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    # Their profiles cannot go into an RGB file, so they are applied now.
    if profile and profile[16:20] == {"CMYK": b"CMYK", "L": b"GRAY"}.get(image.mode):
        srgb = ImageCms.createProfile("sRGB")
        image = (
            ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
        )
    mode = "RGBA" if image.has_transparency_data else "RGB"
    return np.asarray(image if image.mode == mode else image.convert(mode))


def _sixteen_bit(image: Image.Image, path: Path | None) -> np.ndarray | None:
    """The pixels of a deep image, or None. Pillow keeps only 8 bits of colour."""
    key = image.info.get("transparency")
    if image.mode.startswith(("I", "F")):
        grey = np.asarray(ImageOps.exif_transpose(image)) * np.float32(
            65535 if image.mode == "F" else 1
        )
        deep = _from_array(np.nan_to_num(grey).round().clip(0, 65535).astype(np.uint16), "")
    elif path and image.format == "HEIF" and image.info["bit_depth"] > 8:
        return _from_array(np.asarray(pi_heif.open_heif(path, convert_hdr_to_8bit=False)), "")
    elif path and any(";16" in str(tile.args) for tile in getattr(image, "tile", ())):
        return _through_opencv(image, path)
    else:
        return None
    return deep if key is None else np.dstack([deep, (deep[..., 0] != key) * np.uint16(65535)])


def _through_opencv(image: Image.Image, path: Path) -> np.ndarray | None:
    image.load()  # so that damage is reported in Pillow's words
    encoded = np.fromfile(path, np.uint8)
    deep = cv2.imdecode(encoded, cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR_RGB)
    if deep is None or deep.dtype != np.uint16:
        return None
    if image.has_transparency_data:
        stored = cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED)
        assert stored is not None
        alpha = Image.fromarray(stored[..., 3])  # that flag leaves the turning to us
        alpha.getexif().update(image.getexif())
        deep = np.dstack([deep, np.asarray(ImageOps.exif_transpose(alpha))])
    return deep


def _from_array(array: np.ndarray, name: str) -> np.ndarray:
    if array.ndim == 2:
        array = np.dstack([array] * 3)
    if array.ndim != 3 or array.shape[2] not in (3, 4) or array.size == 0:
        raise InputError(f"{name}: expected an array (height, width, 3 or 4), got {array.shape}")
    if array.shape[0] * array.shape[1] > MOST_MEGAPIXELS * 1e6:
        raise InputError(f"{name}: larger than {MOST_MEGAPIXELS} megapixels")
    if array.dtype not in (np.uint8, np.uint16):
        raise InputError(f"{name}: expected an array of uint8 or uint16, got {array.dtype}")
    return np.array(array, order="C")  # a copy: the caller may go on to change theirs
