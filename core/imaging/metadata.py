"""What an output inherits from the edited photo, and the mark that says it is a composite."""

from xml.sax.saxutils import escape

from defusedxml import ElementTree
from PIL import ExifTags, Image, ImageFile, IptcImagePlugin

from wearwhere.core.imaging.photo import Metadata

COMPOSITE = "http://cv.iptc.org/newscodes/digitalsourcetype/compositeSynthetic"
NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
}
_Tag = ExifTags.Base
_KEPT_TAGS = (_Tag.Copyright, _Tag.Artist, _Tag.DateTime)
_KEPT_DATES = (_Tag.DateTimeOriginal, _Tag.DateTimeDigitized, _Tag.OffsetTimeOriginal)
_INCHES = 2
_IPTC_COPYRIGHT = (2, 116)


def inherited_metadata(image: Image.Image) -> Metadata:
    """Copyright, dates, resolution and RGB profile. No place, camera, orientation or thumbnail."""
    found = image.getexif()
    kept: dict[int, object] = {tag: _as_stored(found[tag]) for tag in _KEPT_TAGS if tag in found}
    taken = found.get_ifd(ExifTags.IFD.Exif)
    if dates := {tag: taken[tag] for tag in _KEPT_DATES if tag in taken}:
        kept[ExifTags.IFD.Exif] = dates
    xmp = image.info.get("xmp") or b""
    profile = image.info.get("icc_profile")
    dpi = image.info.get("dpi")
    if not dpi and found.get(_Tag.ResolutionUnit) == _INCHES:
        dpi = found.get(_Tag.XResolution, 0), found.get(_Tag.YResolution, 0)
    return Metadata(
        tags=kept,
        rights=_xmp_text(xmp, "dc", "rights") or image.info.get("Copyright") or _iptc_rights(image),
        created=_xmp_text(xmp, "photoshop", "DateCreated"),
        dpi=(float(dpi[0]), float(dpi[1])) if dpi and min(dpi) > 1 else None,
        profile=profile if profile and profile[16:20] == b"RGB " else None,
        quantisation=tuple(map(tuple, getattr(image, "quantization", {}).values())),
    )


def exif_of(metadata: Metadata) -> Image.Exif:
    exif = Image.Exif()
    exif.update(metadata.tags)
    if metadata.dpi:  # WebP has no other place for it
        exif[_Tag.XResolution], exif[_Tag.YResolution] = metadata.dpi
        exif[_Tag.ResolutionUnit] = _INCHES
    return exif


def composite_xmp(metadata: Metadata) -> bytes:
    """The XMP packet of an edited photo."""
    properties = f"<Iptc4xmpExt:DigitalSourceType>{COMPOSITE}</Iptc4xmpExt:DigitalSourceType>"
    if metadata.rights:
        notice = f'<rdf:li xml:lang="x-default">{_as_text(metadata.rights)}</rdf:li>'
        properties += f"<dc:rights><rdf:Alt>{notice}</rdf:Alt></dc:rights>"
    if metadata.created:
        properties += f"<photoshop:DateCreated>{_as_text(metadata.created)}</photoshop:DateCreated>"
    declared = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())
    return (
        '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>'
        f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF {declared}>'
        f'<rdf:Description rdf:about="">{properties}</rdf:Description>'
        '</rdf:RDF></x:xmpmeta><?xpacket end="w"?>'
    ).encode()


def _as_stored(value: object) -> object:
    # Pillow reads EXIF text as Latin-1 but writes it as ASCII, which would turn "©" into "?".
    return value.encode("latin-1", "replace") if isinstance(value, str) else value


def _as_text(text: str) -> str:
    return escape("".join(c for c in text if c >= " " or c in "\n\t"))


def _iptc_rights(image: Image.Image) -> str:
    if not isinstance(image, ImageFile.ImageFile):
        return ""
    notice = (IptcImagePlugin.getiptcinfo(image) or {}).get(_IPTC_COPYRIGHT)
    return notice.decode(errors="replace") if isinstance(notice, bytes) else ""


def _xmp_text(packet: bytes, prefix: str, name: str) -> str:
    """A property's text, whether it is stored as an attribute or as an element."""
    try:
        root = ElementTree.fromstring(packet.strip(b"\0"))
    except ElementTree.ParseError, ValueError:
        return ""
    tag = f"{{{NAMESPACES[prefix]}}}{name}"
    for element in root.iter():
        if tag in element.attrib:
            return str(element.attrib[tag])
        if element.tag == tag:
            return next((text.strip() for text in element.itertext() if text.strip()), "")
    return ""
