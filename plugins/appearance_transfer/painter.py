"""The `lay_pixels` hook: real pixels, read once at full size, then quilted."""

import cv2
import numpy as np

from wearwhere.core import Context, hookimpl
from wearwhere.core.imaging import (
    Area,
    Window,
    area_around,
    blend,
    crisped,
    grown,
    softened,
    spread_smoothly,
)
from wearwhere.core.imaging.quilt import plan_quilt
from wearwhere.hooks.figures import Figure, Painting, Section, Warp
from wearwhere.hooks.labels import ALL_SKIN, Label, Labels, among
from wearwhere.hooks.synthesis import laid
from wearwhere.plugins.appearance_transfer.bones import ARMS, LEGS
from wearwhere.plugins.appearance_transfer.cloth import MATERIAL, OVERHANG, Swatch, swatches
from wearwhere.plugins.appearance_transfer.skin import (
    retoned,
    roundness,
    seam_gain,
    skin_tone,
    typical_colour,
)

BLOCK_RADII = (5, 2)  # the smaller serves where little of a garment shows
SHADE, SHADE_SOFTNESS = 0.8, 0.008  # metres
CROSSES: dict[Section, tuple[Section, ...]] = {
    arm[1]: (Section.TRUNK, *LEGS[0], *LEGS[1]) for arm in ARMS
}
CROSSES |= {leg[1]: other for leg, other in (LEGS, LEGS[::-1])}
CROSSES |= {leg[0]: other[1:] for leg, other in (LEGS, LEGS[::-1])}


class Canvas:
    """The full-size picture, addressed by areas of the working grid."""

    def __init__(self, target: Figure, window: Window) -> None:
        self.grid, self.window = target.window, window
        self.pixels = target.photo.pixels[window.slices].copy()

    def under(self, area: Area) -> tuple[Window, np.ndarray]:
        """The full-size window under `area`, and a view of its pixels."""
        own = self.window.area_under(self.grid.part(area))
        return self.window.part(own), self.pixels[own]

    def enlarged(self, area: Area, values: np.ndarray) -> np.ndarray:
        return self.grid.part(area).carry(values, self.under(area)[0], smooth=True, extend=True)

    def paint(self, area: Area, colours: np.ndarray, alpha: np.ndarray) -> None:
        """Lay full-size `colours` on, through `alpha` on the working grid."""
        pixels = self.under(area)[1]
        pixels[:] = blend(pixels, colours, self.enlarged(area, alpha))

    def small(self) -> np.ndarray:
        return self.window.shrink(self.pixels, self.grid)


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
) -> Painting:
    labels = layout.on(target.window)
    kept = target.kept_in(labels, moved)
    new = (labels > 0) & ~kept
    own_hands = new & (labels == Label.HANDS) & (target.labels == Label.HANDS)
    materials = MATERIAL.take(labels)
    wanted = materials * (new & ~own_hands & among(labels, moved | ALL_SKIN))
    tones = skin_tone(source), skin_tone(target)
    tone = tones[Label.SKIN not in moved]

    canvas = Canvas(target, window)
    sections, reached = np.zeros_like(labels), np.zeros_like(new)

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
        _lay(canvas, swatch.area, colours, swatch.mask, reached)
        sections[swatch.area][swatch.mask] = swatch.section
    done = sections > 0
    if own_hands.any():
        area = area_around(own_hands, 2 * OVERHANG)
        colours = target.photo.view(canvas.under(area)[0])
        if tones[0] is not None and tones[1] is not None:
            colours = retoned(colours, tones[1], tones[0])
        _lay(canvas, area, colours, own_hands[area], reached)
    holes = new & ~done & ~own_hands
    real = done | (grown(kept, -2) & ~reached)
    small = canvas.small()
    for material in np.flatnonzero(np.bincount(materials[holes])):
        own = materials == material
        if material == Label.SKIN and tone is not None:
            _invent_skin(canvas, small, holes & own, real & own, own, tone, reached, target.metre)
        else:
            _quilt_cloth(
                canvas, small, holes & own, real & own, labels, body_colours, reached, seed
            )
    _match_skin(canvas, new & (materials == Label.SKIN), target, kept & among(labels, ALL_SKIN))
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
        canvas.paint(swatch.area, np.zeros_like(canvas.under(swatch.area)[1]), shadow)


def _lay(
    canvas: Canvas, area: Area, colours: np.ndarray, mask: np.ndarray, reached: np.ndarray
) -> None:
    """Paint `mask`: softly over what is already painted, and a little beyond where nothing is."""
    overhang = grown(mask, OVERHANG + 1)
    fresh = softened(overhang & ~reached[area], 0.5)
    canvas.paint(area, colours, np.maximum(softened(mask, 1.1), (2 * fresh).clip(0, 1)))
    reached[area] |= overhang


def _invent_skin(
    canvas: Canvas,
    small: np.ndarray,
    hole: np.ndarray,
    real: np.ndarray,
    skin: np.ndarray,
    tone: np.ndarray,
    reached: np.ndarray,
    metre: float,
) -> None:
    """Skin that neither photo shows: the colour of the skin beside it, fading to `tone`."""
    area = area_around(hole, 12)
    beside = grown(real[area], -1)
    colours = np.where(beside[..., None], small[area], tone.clip(0, 255).astype(np.uint8))
    guess = spread_smoothly(colours, beside | ~grown(beside, 0.06 * metre)).astype(np.uint8)
    shaded = cv2.multiply(guess, roundness(skin[area], metre), dtype=cv2.CV_8U)
    _lay(canvas, area, canvas.enlarged(area, shaded), hole[area], reached)


def _quilt_cloth(
    canvas: Canvas,
    small: np.ndarray,
    hole: np.ndarray,
    real: np.ndarray,
    labels: np.ndarray,
    fallback: np.ndarray,
    reached: np.ndarray,
    seed: int,
) -> None:
    """Invent what neither photo shows of one material, each garment from its own cloth."""
    for label in np.flatnonzero(np.bincount(labels[hole])):
        missing, donors = hole & (labels == label), real & (labels == label)
        if donors.sum() < 100:
            donors = real
        area = area_around(missing | (donors & grown(missing, 60)), 2 * OVERHANG)
        missing, donors = missing[area], grown(donors[area], -1)
        reach = grown(missing, OVERHANG + 1)
        guess = fallback[area].copy()
        if donors.any():
            guess = spread_smoothly(small[area], donors).astype(np.uint8)
        colours = canvas.enlarged(area, guess).copy()
        cv2.copyTo(small[area], donors.view(np.uint8), guess)
        window, pixels = canvas.under(area)
        grid = canvas.grid.part(area)
        for radius in BLOCK_RADII:
            if quilt := plan_quilt(guess, reach & ~donors, donors, grid, radius, seed):
                quilt.draw(pixels, colours, grid.carry(reach, window), window)
                break
        _lay(canvas, area, colours, missing, reached)


def _match_skin(canvas: Canvas, new: np.ndarray, target: Figure, kept: np.ndarray) -> None:
    if not new.any():
        return
    area = area_around(new, 10)
    gain = seam_gain(canvas.small()[area], new[area], target.pixels[area], kept[area], target.metre)
    if gain is not None:
        pixels = canvas.under(area)[1]
        toned = cv2.multiply(pixels, canvas.enlarged(area, gain), dtype=cv2.CV_8U)
        canvas.paint(area, toned, softened(new[area] | (grown(new[area], 3) & kept[area]), 0.7))
