"""What is read and written: layers, metadata, orientation, depth and transparency."""

import io
import zipfile
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms

from tests.helpers import changed, pixels

Tag = ExifTags.Base


def layers_of(path):
    with zipfile.ZipFile(path) as archive:
        first = archive.infolist()[0]
        assert (first.filename, first.compress_type) == ("mimetype", zipfile.ZIP_STORED)
        assert archive.read("mimetype") == b"image/openraster"
        assert max(Image.open(archive.open("Thumbnails/thumbnail.png")).size) <= 256
        listed = ElementTree.fromstring(archive.read("stack.xml")).findall("stack/layer")
        return [(e.attrib, Image.open(io.BytesIO(archive.read(e.get("src"))))) for e in listed]


def test_ora_has_the_original_below_and_flattens_to_the_result(dressed, hopper, tmp_path):
    dressed.save(tmp_path / "out.ora")
    *changes, (bottom, original) = layers_of(tmp_path / "out.ora")
    assert bottom["name"] == "Original"
    assert np.array_equal(original, pixels(hopper))
    assert {"Top", "Background"} <= {entry["name"] for entry, _ in changes}
    flat = original.convert("RGBA")
    for entry, layer in reversed(changes):
        flat.alpha_composite(layer, (int(entry["x"]), int(entry["y"])))
        assert not np.asarray(layer)[np.asarray(layer)[..., 3] == 0].any()
    assert np.abs(np.asarray(flat)[..., :3].astype(int) - dressed.image).max() <= 1


def test_a_layers_name_stays_text(host, astronaut, tmp_path):
    host.run("invert", photo=astronaut).save(tmp_path / "out.ora")
    assert layers_of(tmp_path / "out.ora")[0][0]["name"] == 'In <verse> & "more"'


def tagged(photo, path, owner):
    exif = Image.Exif()
    exif[Tag.Copyright], exif[Tag.Model] = f"© {owner}".encode(), f"{owner}'s camera"
    exif[ExifTags.IFD.Exif] = {Tag.DateTimeOriginal: "2001:02:03 04:05:06"}
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitudeRef: "N"}
    xmp = f'<x xmlns:dc="http://purl.org/dc/elements/1.1/" dc:rights="{owner} &amp; &lt;Co&gt;"/>'
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    options = {"exif": exif, "xmp": xmp.encode(), "icc_profile": profile}
    Image.open(photo).save(path, quality=95, dpi=(300, 300), **options)
    return path


@pytest.mark.parametrize("suffix", ["png", "JPG", "webp", "tif"])
def test_outputs_are_marked_and_inherit_from_the_target_alone(host, photos, tmp_path, suffix):
    source = tagged(photos[0], tmp_path / "source.jpg", "Sourcerer")
    target = tagged(photos[1], tmp_path / "target.jpg", "Targetta")
    result = host.run("transfer", source=source, target=target)
    result.save(output := tmp_path / f"out.{suffix}")
    with Image.open(output) as image:
        texts = set(ElementTree.fromstring(image.info["xmp"]).itertext())
        assert "http://cv.iptc.org/newscodes/digitalsourcetype/compositeSynthetic" in texts
        assert "Targetta & <Co>" in texts
        exif = image.getexif()
        assert exif[Tag.Copyright].encode("latin-1").decode() == "© Targetta"
        assert exif.get_ifd(ExifTags.IFD.Exif)[Tag.DateTimeOriginal] == "2001:02:03 04:05:06"
        assert not exif.get_ifd(ExifTags.IFD.GPSInfo)
        assert float(image.info.get("dpi", [exif.get(Tag.XResolution)])[0]) == pytest.approx(
            300, abs=0.1
        )
        assert image.info["icc_profile"] == Image.open(target).info["icc_profile"]
        assert suffix == "JPG" or np.array_equal(image, result.image)
    assert b"Sourcerer" not in output.read_bytes()


def test_a_turned_photo_gives_the_upright_edit(host, dressed, astronaut, hopper, tmp_path):
    exif = Image.Exif()
    exif[Tag.Orientation] = 6
    Image.open(hopper).transpose(Image.Transpose.ROTATE_90).save(tmp_path / "t.png", exif=exif)
    host.run("transfer", source=astronaut, target=tmp_path / "t.png").save(tmp_path / "out.png")
    assert np.array_equal(pixels(tmp_path / "out.png"), dressed.image)
    assert Tag.Orientation not in Image.open(tmp_path / "out.png").getexif()


def test_sixteen_bits_keep_their_values_outside_the_edit(host, dressed, photos, tmp_path):
    low_bits = np.random.default_rng(0).integers(-100, 100, (600, 512, 3))
    deep = (pixels(photos[1]) * np.int64(257) + low_bits).clip(0, 65535).astype(np.uint16)
    cv2.imwrite(tmp_path / "deep.png", deep[..., ::-1])
    host.run("transfer", source=photos[0], target=tmp_path / "deep.png").save(tmp_path / "out.png")
    saved = cv2.imread(tmp_path / "out.png", cv2.IMREAD_UNCHANGED)[..., ::-1]
    assert not changed(saved, deep)[:200].any()
    assert np.abs(saved / 257 - dressed.image).max() < 2


def test_a_cut_out_stays_a_cut_out(host, astronaut, hopper, tmp_path):
    host.run("analyze", photo=astronaut).save(tmp_path)
    alpha = np.asarray(Image.open(tmp_path / "instances.png")) * np.uint8(255)
    cut_out = np.dstack([pixels(astronaut), alpha])
    after = host.run("transfer", source=hopper, target=cut_out).image
    assert not changed(after, cut_out)[:120].any()
    assert after[300:400, 150:280, 3].min() == 255
    collar_ring = np.s_[165:180, 135:160]
    assert cut_out[collar_ring][..., 3].mean() > 200
    assert after[collar_ring][..., 3].mean() < 30
