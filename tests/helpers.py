import struct
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms

OUTSIDE = Path(__file__).parent / "outside" / "manifest.yaml"


def pixels(path):
    return np.asarray(Image.open(path).convert("RGB"))


def changed(before, after):
    return (before != after).any(axis=-1)


def _wide_gamut():
    """sRGB's profile with Display P3's primaries."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    primaries = {
        b"rXYZ": (0.5151, 0.2412, -0.0011),
        b"gXYZ": (0.292, 0.6922, 0.0419),
        b"bXYZ": (0.1571, 0.0666, 0.7841),
    }
    for tag, xyz in primaries.items():
        (start,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, start + 8, *(round(65536 * value) for value in xyz))
    return bytes(profile).replace("sRGB".encode("utf-16-be"), "Wide".encode("utf-16-be"))


WIDE_GAMUT = _wide_gamut()
