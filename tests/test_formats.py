"""Photos as people have them: each reads as its upright pixels, and is written with what it had."""

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms

from tests.helpers import WIDE_GAMUT, changed, pixels
from wearwhere.core import InputError
from wearwhere.core.imaging import Metadata, Photo, encode_png, read_photo, to_depth
from wearwhere.core.imaging.write import encode_edit

TURNS = {
    2: "FLIP_LEFT_RIGHT",
    3: "ROTATE_180",
    4: "FLIP_TOP_BOTTOM",
    5: "TRANSPOSE",
    6: "ROTATE_90",
    7: "TRANSVERSE",
    8: "ROTATE_270",
}
LOSSLESS = {"PNG": {}, "TIFF": {}, "WEBP": {"lossless": True}}
LOSSY = {
    "JPEG": {"quality": 98, "subsampling": 0},
    "AVIF": {"quality": 98, "subsampling": "4:4:4", "speed": 10},
}


def stored_as(image, orientation):
    return image.transpose(Image.Transpose[TURNS[orientation]]) if orientation > 1 else image


@pytest.mark.parametrize("kind", [*LOSSLESS, *LOSSY])
def test_all_eight_orientations_under_any_name(astronaut, tmp_path, kind):
    upright, path = pixels(astronaut)[:96, 150:278], tmp_path / "фото 写真.GIF"
    for orientation in range(1, 9):
        (exif := Image.Exif())[ExifTags.Base.Orientation] = orientation
        stored_as(Image.fromarray(upright), orientation).save(
            path, kind, exif=exif, **(LOSSLESS | LOSSY)[kind]
        )
        assert np.abs(read_photo(path).stored.astype(int) - upright).mean() <= 2 * (kind in LOSSY)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("channels", [3, 4])
def test_sixteen_bits_go_out_and_come_back_in_every_orientation(tmp_path, suffix, channels):
    upright = np.random.default_rng(0).integers(65536, size=(21, 34, channels), dtype=np.uint16)
    for orientation in range(1, 9):
        planes = [stored_as(Image.fromarray(upright[..., c]), orientation) for c in range(channels)]
        turned = np.dstack([np.asarray(plane) for plane in planes])
        photo = Photo(
            turned, metadata=Metadata({ExifTags.Base.Orientation: orientation}, profile=WIDE_GAMUT)
        )
        (path := tmp_path / f"deep{suffix}").write_bytes(encode_edit(suffix, turned, photo, []))
        assert np.array_equal(read_photo(path).stored, upright)
        assert read_photo(path).metadata.profile == WIDE_GAMUT


@pytest.mark.parametrize("mode", ["L", "P", "CMYK", "LA", "RGBA", "I;16", "F"])
def test_every_mode_reads_as_its_colours(astronaut, tmp_path, mode):
    image = Image.open(astronaut)
    grey = np.asarray(image.convert("L"))
    deep = {"I;16": grey * np.uint16(257), "F": grey / np.float32(255)}
    (Image.fromarray(deep[mode]) if mode in deep else image.convert(mode)).save(tmp_path / "a.tif")
    expected = image.convert("L" if mode in deep else mode).convert("RGB")
    assert np.array_equal(read_photo(tmp_path / "a.tif").pixels, expected)


def test_every_public_sample_reads_as_another_decoder_reads_it(data):
    compared = 0
    for path in (path for path in (data / "formats").glob("*/*") if "LICENSE" not in path.name):
        ours = read_photo(path).stored
        assert ours.shape[2] in (3, 4)
        if path.parent.name == "heif" or path.suffix == ".avif" or path.name == "iss634.webp":
            continue  # OpenCV has no decoder for those
        # Nor does it turn WebP upright, so those are held to their unturned original.
        original = path.with_name("hopper.webp") if path.name.startswith("hopper_ori") else path
        theirs = cv2.imread(str(original), cv2.IMREAD_COLOR_RGB | cv2.IMREAD_ANYDEPTH)
        assert ours.dtype == theirs.dtype, path.name
        assert (
            np.abs(
                to_depth(ours[..., :3], np.uint8).astype(int) - to_depth(theirs, np.uint8)
            ).mean()
            < 3
        ), path.name
        if path.name.startswith("tb"):  # PngSuite's, with a transparent surround
            assert (ours[0, 0, 3], ours[16, 16, 3]) == (0, np.iinfo(ours.dtype).max), path.name
        compared += 1
    assert compared > 60
    upright, *turned = (
        read_photo(path).pixels for path in sorted(data.glob("formats/exif*/*.jpg"))
    )
    assert all(np.abs(photo.astype(int) - upright).mean() < 5 for photo in turned)
    heic, png = (
        read_photo(data / "formats/heif" / name).stored
        for name in ("RGB_10__128x128.heif", "RGB_16__128x128.png")
    )
    assert heic.dtype == np.uint16
    assert np.abs(heic.astype(int) - png).mean() < 600
    assert read_photo(data / "formats/heif/arrow.heic").box == (0, 0, 3024, 4032)


@pytest.mark.parametrize("quality", [60, 100])
def test_a_jpeg_is_written_no_coarser_than_it_came(host, astronaut, hopper, tmp_path, quality):
    Image.open(hopper).save(tmp_path / "in.jpg", quality=quality)
    host.run("transfer", source=astronaut, target=tmp_path / "in.jpg").save(tmp_path / "out.JPG")
    before, after = (
        np.array(list(Image.open(tmp_path / name).quantization.values()))
        for name in ("in.jpg", "out.JPG")
    )
    assert (after <= before).all()
    assert after.max() <= 8


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".webp", ".avif", ".tif"])
def test_a_source_in_another_space_is_converted_and_the_profile_is_kept(
    host, astronaut, hopper, tmp_path, suffix
):
    (tmp_path / "wide.png").write_bytes(encode_png(pixels(hopper), Metadata(profile=WIDE_GAMUT)))
    host.run("transfer", source=astronaut, target=tmp_path / "wide.png", harmonize=0).save(
        tmp_path / f"o{suffix}"
    )
    written = Image.open(tmp_path / f"o{suffix}")
    assert written.info["icc_profile"] == WIDE_GAMUT
    (tmp_path / "wide.icc").write_bytes(WIDE_GAMUT)
    shown = ImageCms.profileToProfile(
        written.convert("RGB"), str(tmp_path / "wide.icc"), ImageCms.createProfile("sRGB")
    )
    plain = host.run("transfer", source=astronaut, target=hopper, harmonize=0).image
    assert np.asarray(shown)[500:560, 30:90].mean((0, 1)) == pytest.approx(
        plain[500:560, 30:90].mean((0, 1)), abs=5
    )


def test_a_source_on_a_transparent_background(host, astronaut, hopper, dressed):
    alpha = host.run("labels", photo=astronaut).image.any(axis=2) * np.uint8(255)
    result = host.run(
        "transfer",
        source=np.dstack([pixels(astronaut) * (alpha[..., None] > 0), alpha]),
        target=hopper,
    )
    assert result.image[500:560, 30:90].mean((0, 1)) == pytest.approx(
        dressed.image[500:560, 30:90].mean((0, 1)), abs=30
    )


@pytest.mark.parametrize("seed", range(10))
def test_any_crop_scale_and_flip_gives_a_result_or_an_input_error(host, couple, astronaut, seed):
    random = np.random.default_rng(seed)

    def mangled(photo):
        width, height = (np.array(photo.shape[1::-1]) * random.uniform(0.2, 1, 2)).astype(int)
        x, y = (
            random.integers(photo.shape[1] - width + 1),
            random.integers((len(photo) - height) // 2 + 1),
        )
        zooms = np.exp(random.uniform(-1.6, 0.6) + random.normal(0, 0.15, 2))
        crop = cv2.resize(photo[y : y + height, x : x + width], None, fx=zooms[0], fy=zooms[1])
        return crop[:: random.choice([1, 1, 1, -1]), :: random.choice([1, -1])]

    first, second = mangled(pixels(astronaut)), mangled(couple)
    drawing = np.zeros(first.shape[:2], np.uint8)
    drawing[len(first) // 4 :, first.shape[1] // 3 :] = 4
    for operation, edited, arguments in (
        ("transfer", second, {"source": first, "target": second}),
        ("insert", second, {"person": first, "scene": second, "pose": ["auto", "scene"][seed % 2]}),
        ("repose", first, {"person": first, "pose": second}),
        ("draw", first, {"person": first, "layout": drawing}),
    ):
        try:
            assert changed(edited, host.run(operation, **arguments).image).any()
        except InputError as error:
            assert "\n" not in str(error)
