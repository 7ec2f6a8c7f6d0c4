import struct
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms

from wearwhere.plugins.person_insertion.openpose import ORDERS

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


def openpose(joints, count=18, zoom=1.0, shift=(0, 0), turned=False):
    rows = []
    for name in ORDERS[count]:
        x, y, confidence = joints.get(name.lower(), (0, 0, 0))
        hidden = confidence < 0.5 or (turned and name.endswith(("NOSE", "EYE")))
        rows += (
            [0, 0, 0]
            if hidden
            else [zoom * (530 - x if turned else x) + shift[0], zoom * y + shift[1], confidence]
        )
    return {"version": 1.3, "people": [{"pose_keypoints_2d": rows}]}
