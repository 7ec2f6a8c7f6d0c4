"""Colour spaces."""

import io
from dataclasses import replace

import numpy as np
from PIL import Image, ImageCms

from wearwhere.core.errors import InputError
from wearwhere.core.imaging.photo import Photo


def in_colours_of(photo: Photo, other: Photo) -> Photo:
    """`photo` converted to `other`'s profile, so that its pixels look the same when moved there."""
    if photo.metadata.profile == other.metadata.profile:
        return photo
    converted = ImageCms.profileToProfile(
        Image.fromarray(photo.pixels), _profile(photo), _profile(other)
    )
    metadata = replace(photo.metadata, profile=other.metadata.profile)
    return Photo(np.asarray(converted), photo.name, metadata)


def _profile(photo: Photo) -> ImageCms.ImageCmsProfile:
    stored = photo.metadata.profile
    try:
        return ImageCms.ImageCmsProfile(
            io.BytesIO(stored) if stored else ImageCms.createProfile("sRGB")
        )
    except OSError as error:
        raise InputError(f"{photo.name}: its colour profile is damaged") from error
