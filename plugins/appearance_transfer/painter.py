"""The `lay_pixels` hook: real pixels, read once at full size, then quilted."""

import cv2
import numpy as np

from wearwhere.core import Context, hookimpl
from wearwhere.core.imaging import (
    Window,
    area_around,
    blend,
    crisped,
    grown,
    softened,
    spread_nearest,
    spread_smoothly,
)
from wearwhere.core.imaging.quilt import SMOOTH_TRUST
from wearwhere.hooks.figures import Figure, Painting, Section, Warp
from wearwhere.hooks.labels import ALL_SKIN, GARMENTS, Label, Labels, among
from wearwhere.hooks.synthesis import laid
from wearwhere.plugins.appearance_transfer.bones import ARMS, LEGS
from wearwhere.plugins.appearance_transfer.canvas import Canvas
from wearwhere.plugins.appearance_transfer.cloth import MATERIAL, OVERHANG, Swatch, swatches
from wearwhere.plugins.appearance_transfer.fields import ramp
from wearwhere.plugins.appearance_transfer.inventing import continued, invent
from wearwhere.plugins.appearance_transfer.lifted import Lifted
from wearwhere.plugins.appearance_transfer.skin import (
    SEAM,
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

    zoom = target.fit.pixels_per_metre / source.fit.pixels_per_metre
    lifted = Lifted.of(context, source, moved, zoom)
    canvas = Canvas(target.photo.pixels[window.slices].copy(), window, target.window)
    skin = materials == Label.SKIN
    # Where an edge drew back beside what is kept, the old clothes would show.
    lower = kept & among(labels, ALL_SKIN | GARMENTS) & ~grown(among(target.labels, moved), 2)
    beneath = ((labels == 0) & ~target.blocked) | (new & skin) | lower
    cut = swatches(context, warp, lifted, wanted, beneath, target.metre)
    real_edges = np.zeros(labels.shape, np.float32)

    def lay(swatch: Swatch, colours: np.ndarray, alpha: np.ndarray | None) -> None:
        if alpha is None:
            canvas.lay_skin(swatch.area, colours, swatch.mask)
            return
        canvas.lay_cloth(swatch.area, colours, swatch.mask, alpha)
        outer = softened(spread_nearest(~new[swatch.area], ~swatch.mask), 1)
        np.maximum(real_edges[swatch.area], outer * swatch.real, out=real_edges[swatch.area])

    def read(swatch: Swatch) -> tuple[np.ndarray, np.ndarray | None]:
        field = canvas.enlarged(swatch.area, swatch.field)
        if swatch.material != Label.SKIN:
            colours = lifted.colours_at(field)
            matte = lifted.alpha_at(canvas.enlarged(swatch.area, swatch.edge_field))
            rough = canvas.outline(swatch.area, swatch.mask)
            return colours, blend(rough, matte, canvas.enlarged(swatch.area, swatch.real))
        colours = crisped(source.photo.sample(field, zoom), zoom)
        if Label.SKIN in moved or tone is None:
            return colours, None
        colours = retoned(colours, _own_tone(swatch, source, zoom, tones[0]), tone)
        gains = np.sqrt(roundness(labels[swatch.area] > 0, target.metre))  # its own rim was trimmed
        return cv2.multiply(colours, canvas.enlarged(swatch.area, gains), dtype=cv2.CV_8U), None

    read_in = list(zip(cut, context.each(read, cut), strict=True))
    for swatch, (colours, alpha) in read_in:
        if alpha is not None:
            lay(swatch, colours, alpha)
    # Where new skin runs on from the target's own, that shows again under the cloth's overhang.
    own = grown(kept & among(labels, ALL_SKIN), -2) & grown(new & skin, SEAM * target.metre + 6)
    if own.any():
        area = area_around(own, 4)
        original = target.photo.pixels[window.slices][canvas.under(area)]
        canvas.paint_skin(area, original, softened(own[area], 0.8))
        canvas.fleshed |= own
    for swatch, (colours, alpha) in read_in:
        if alpha is None:
            lay(swatch, colours, alpha)
    sections = np.zeros_like(labels)
    for swatch in cut:
        _shade_behind(canvas, swatch, sections, target.metre)
        sections[swatch.area][swatch.mask] = swatch.section
    done = sections > 0
    if own_hands.any():
        area = area_around(own_hands, 2 * OVERHANG)
        colours = target.photo.view(window.part(canvas.under(area)))
        if tones[0] is not None and tones[1] is not None:
            colours = retoned(colours, tones[1], tones[0])
        canvas.lay_skin(area, colours, own_hands[area])
    holes = new & ~done & ~own_hands
    everywhere = np.s_[0 : len(new), 0 : new.shape[1]]
    unedged = new & (skin | holes)
    cover = cv2.max(canvas.cloth, canvas.outline(everywhere, grown(unedged, 2) & new))
    alpha = blend(canvas.outline(everywhere, new), cover, canvas.enlarged(everywhere, real_edges))
    if not whole:
        return Painting(canvas.pixels, window, holes, alpha, canvas.cloth)
    real = done | (grown(kept, -2) & ~canvas.clothed & ~canvas.fleshed)
    bared = holes & skin & (tone is not None)
    guess = continued(canvas.small(), holes & ~bared, real, labels, body_colours)
    if tone is not None and bared.any():
        area = area_around(bared, 12)
        guess[bared] = _rounded_skin(
            guess[area], bared[area], (real & skin)[area], tone, target.metre
        )
    invent(canvas, guess, holes, real, labels, SMOOTH_TRUST, seed)
    _match_skin(canvas, new & skin, target, kept & among(labels, ALL_SKIN))
    return Painting(canvas.pixels, window, holes, alpha, canvas.cloth)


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


def _own_tone(swatch: Swatch, source: Figure, zoom: float, whole: np.ndarray | None) -> np.ndarray:
    """Between this limb's tone and the `whole` body's: a limb in shade stays a little darker."""
    own = typical_colour(source.photo.sample(swatch.field[swatch.mask][None, :30000], zoom)[0])
    return own if whole is None else own**0.7 * whole**0.3


def _shade_behind(canvas: Canvas, swatch: Swatch, sections: np.ndarray, metre: float) -> None:
    """A limb shades what it crosses. Two legs of one cloth would otherwise merge."""
    behind = among(sections[swatch.area], CROSSES.get(swatch.section, ()))
    if behind.any():
        shadow = SHADE * softened(swatch.mask, SHADE_SOFTNESS * metre) * behind
        if swatch.section in (arm[0] for arm in ARMS):  # at the shoulder the two are one surface
            shadow *= ramp(np.arange(len(shadow), dtype=np.float32) / len(shadow), 0.3, 0.7)
        black = np.zeros_like(canvas.pixels[canvas.under(swatch.area)])
        canvas.paint(swatch.area, black, canvas.enlarged(swatch.area, shadow))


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
        pixels = canvas.pixels[canvas.under(area)]
        toned = cv2.multiply(pixels, canvas.enlarged(area, gain), dtype=cv2.CV_8U)
        canvas.paint_skin(
            area, toned, softened(new[area] | (grown(new[area], 3) & kept[area]), 0.7)
        )
