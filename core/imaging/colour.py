"""Colour spaces."""

import io
from dataclasses import replace

import numpy as np
from PIL import Image, ImageCms

from wearwhere.core.errors import InputError
from wearwhere.core.imaging.photo import Photo, to_depth

_CUBE = np.ascontiguousarray(np.mgrid[:256:51, :256:51, :256:51].reshape(3, 36, 6).T, np.uint8)


def in_colours_of(photo: Photo, other: Photo) -> Photo:
    """`photo` converted to `other`'s profile, so that its pixels look the same when moved there."""
    if photo.metadata.profile == other.metadata.profile:
        return photo
    transform = ImageCms.buildTransform(_profile(photo), _profile(other), "RGB", "RGB")
    if np.abs(_applied(transform, _CUBE).astype(int) - _CUBE).max() <= 1:  # two files of one space
        return photo
    stored = to_depth(photo.stored, np.uint8)
    converted = np.dstack([_applied(transform, stored[..., :3]), stored[..., 3:]])
    return Photo(converted, photo.name, replace(photo.metadata, profile=other.metadata.profile))


def _applied(transform: ImageCms.ImageCmsTransform, pixels: np.ndarray) -> np.ndarray:
    return np.asarray(transform.apply(Image.fromarray(pixels)))


def _profile(photo: Photo) -> ImageCms.ImageCmsProfile:
    stored = photo.metadata.profile
    try:
        return ImageCms.ImageCmsProfile(
            io.BytesIO(stored) if stored else ImageCms.createProfile("sRGB")
        )
    except OSError as error:
        raise InputError(f"{photo.name}: its colour profile is damaged") from error
