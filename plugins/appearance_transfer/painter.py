"""The `lay_pixels` hook: real pixels, read once at full size, then quilted."""

import cv2
import numpy as np

from wearwhere.core import Context, hookimpl
from wearwhere.core.imaging import (
    Window,
    area_around,
    crisped,
    grown,
    softened,
    spread_smoothly,
)
from wearwhere.core.imaging.quilt import SMOOTH_TRUST
from wearwhere.hooks.figures import Figure, Painting, Section, Warp
from wearwhere.hooks.labels import ALL_SKIN, Label, Labels, among
from wearwhere.hooks.synthesis import laid
from wearwhere.plugins.appearance_transfer.bones import ARMS, LEGS
from wearwhere.plugins.appearance_transfer.canvas import Canvas
from wearwhere.plugins.appearance_transfer.cloth import MATERIAL, OVERHANG, Swatch, swatches
from wearwhere.plugins.appearance_transfer.fields import ramp
from wearwhere.plugins.appearance_transfer.inventing import continued, invent
from wearwhere.plugins.appearance_transfer.skin import (
    retoned,
    roundness,
    seam_gain,
    skin_tone,
    typical_colour,
)

SHADE, SHADE_SOFTNESS = 0.8, 0.008  # metres
CROSSES: dict[Section, tuple[Section, ...]] = {
    section: (Section.TRUNK, *LEGS[0], *LEGS[1]) for arm in ARMS for section in arm
}
CROSSES |= {leg[1]: other for leg, other in (LEGS, LEGS[::-1])}
CROSSES |= {leg[0]: other[1:] for leg, other in (LEGS, LEGS[::-1])}


@hookimpl
def lay_pixels(
    context: Context,
    source: Figure,
    target: Figure,
    warp: Warp,
    layout: Labels,
    moved: frozenset[Label],
    body_colours: np.ndarray,
    window: Window,
    seed: int,
    whole: bool,
) -> Painting:
    labels = layout.on(target.window)
    kept = target.kept_in(labels, moved)
    new = (labels > 0) & ~kept
    own_hands = new & (labels == Label.HANDS) & (target.labels == Label.HANDS)
    materials = MATERIAL.take(labels)
    wanted = materials * (new & ~own_hands & among(labels, moved | ALL_SKIN))
    tones = skin_tone(source), skin_tone(target)
    tone = tones[Label.SKIN not in moved]

    pixels, sections = target.photo.pixels[window.slices].copy(), np.zeros_like(labels)
    canvas = Canvas(pixels, window, target.window, np.zeros_like(new))

    def read(swatch: Swatch) -> np.ndarray:
        retone = tone if swatch.material == Label.SKIN and Label.SKIN not in moved else None
        colours = _read(swatch, canvas, source, target, retone, tones[0])
        if retone is None:
            return colours
        gains = np.sqrt(roundness(labels[swatch.area] > 0, target.metre))  # its own rim was trimmed
        return cv2.multiply(colours, canvas.enlarged(swatch.area, gains), dtype=cv2.CV_8U)

    cut = swatches(context, warp, wanted, target.metre)
    for swatch, colours in zip(cut, context.each(read, cut), strict=True):
        _shade_behind(canvas, swatch, sections, target.metre)
        canvas.lay(swatch.area, colours, swatch.mask)
        sections[swatch.area][swatch.mask] = swatch.section
    done = sections > 0
    if own_hands.any():
        area = area_around(own_hands, 2 * OVERHANG)
        colours = target.photo.view(canvas.under(area)[0])
        if tones[0] is not None and tones[1] is not None:
            colours = retoned(colours, tones[1], tones[0])
        canvas.lay(area, colours, own_hands[area])
    holes = new & ~done & ~own_hands
    if not whole:
        return Painting(canvas.pixels, window, holes)
    real = done | (grown(kept, -2) & ~canvas.reached)
    skin = materials == Label.SKIN
    bared = holes & skin & (tone is not None)
    guess = continued(canvas.small(), holes & ~bared, real, labels, body_colours)
    if tone is not None and bared.any():
        area = area_around(bared, 12)
        guess[bared] = _rounded_skin(
            guess[area], bared[area], (real & skin)[area], tone, target.metre
        )
    invent(canvas, guess, holes, real, labels, SMOOTH_TRUST, seed)
    _match_skin(canvas, new & skin, target, kept & among(labels, ALL_SKIN))
    return Painting(canvas.pixels, window, holes)


@hookimpl
def synthesise(
    context: Context,
    source: Figure,
    target: Figure,
    warp: Warp,
    layout: Labels,
    moved: frozenset[Label],
    body_colours: np.ndarray,
    window: Window,
    seed: int,
) -> Painting:
    """Without learning, the pixels stay as they were laid."""
    return laid(context, source, target, warp, layout, moved, body_colours, window, seed)


def _read(
    swatch: Swatch,
    canvas: Canvas,
    source: Figure,
    target: Figure,
    tone: np.ndarray | None,
    whole: np.ndarray | None,
) -> np.ndarray:
    """The swatch's colours at full size; in `tone`, if given. `whole` is the source's own tone."""
    scale = target.fit.pixels_per_metre / source.fit.pixels_per_metre
    colours = crisped(source.photo.sample(canvas.enlarged(swatch.area, swatch.field), scale), scale)
    if tone is None:
        return colours
    own = source.photo.sample(swatch.field[swatch.mask][None, :30000], scale)[0]
    # Between this limb's own tone and the whole body's: a limb in shade stays a little darker.
    was = typical_colour(own) if whole is None else typical_colour(own) ** 0.7 * whole**0.3
    return retoned(colours, was, tone)


def _shade_behind(canvas: Canvas, swatch: Swatch, sections: np.ndarray, metre: float) -> None:
    """A limb shades what it crosses. Two legs of one cloth would otherwise merge."""
    behind = among(sections[swatch.area], CROSSES.get(swatch.section, ()))
    if behind.any():
        shadow = SHADE * softened(swatch.mask, SHADE_SOFTNESS * metre) * behind
        if swatch.section in (arm[0] for arm in ARMS):  # at the shoulder the two are one surface
            shadow *= ramp(np.arange(len(shadow), dtype=np.float32) / len(shadow), 0.3, 0.7)
        canvas.paint(swatch.area, np.zeros_like(canvas.under(swatch.area)[1]), shadow)


def _rounded_skin(
    colours: np.ndarray, hole: np.ndarray, real: np.ndarray, tone: np.ndarray, metre: float
) -> np.ndarray:
    """Skin for `hole`: the colour of the `real` skin beside it, fading to `tone`, and shaded."""
    beside = grown(real, -1)
    colours = np.where(beside[..., None], colours, tone.clip(0, 255).astype(np.uint8))
    guess = spread_smoothly(colours, beside | ~grown(beside, 0.06 * metre)).astype(np.uint8)
    return cv2.multiply(guess, roundness(hole | real, metre), dtype=cv2.CV_8U)[hole]


def _match_skin(canvas: Canvas, new: np.ndarray, target: Figure, kept: np.ndarray) -> None:
    if not new.any():
        return
    area = area_around(new, 10)
    gain = seam_gain(canvas.small()[area], new[area], target.pixels[area], kept[area], target.metre)
    if gain is not None:
        pixels = canvas.under(area)[1]
        toned = cv2.multiply(pixels, canvas.enlarged(area, gain), dtype=cv2.CV_8U)
        canvas.paint(area, toned, softened(new[area] | (grown(new[area], 3) & kept[area]), 0.7))
