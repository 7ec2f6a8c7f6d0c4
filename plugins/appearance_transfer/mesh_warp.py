"""The `warp_garments` hook as the paper has it: every pixel through its own mesh triangle."""

import numpy as np

from wearwhere.core import hookimpl
from wearwhere.core.imaging import area_around, area_grid, spread_nearest
from wearwhere.hooks.figures import Correspondence, Figure, Piece, Section, Warp
from wearwhere.hooks.labels import Label, among
from wearwhere.plugins.appearance_transfer.fields import read_at
from wearwhere.plugins.appearance_transfer.geodesic import nearest_known, source_vertices
from wearwhere.plugins.appearance_transfer.selection import lying_over

OFF_MESH = 0.15  # metres of skirt or hair beyond the body that go along with it


@hookimpl
def warp_garments(
    source: Figure, target: Figure, correspondence: Correspondence, moved: frozenset[Label]
) -> Warp:
    lifted = lying_over(moved) | {Label.BACKGROUND}
    at, known = source_vertices(source, lifted)
    on_vertices = source.labels[at][nearest_known(source.fit.surface, known)]
    area = area_around(target.raster.mask, OFF_MESH * target.metre)
    mesh, seen = target.raster.mask[area], correspondence.seen[area]
    zoom = source.fit.pixels_per_metre / target.metre
    grid = area_grid(area) * zoom
    field = grid + spread_nearest(correspondence.points[area] - grid, mesh)
    labels = read_at(source.labels, source.window.from_photo(field))
    shown = spread_nearest(seen, mesh) & ~among(labels, lifted)
    labels = np.where(shown, labels, target.raster.nearest(on_vertices)[area])
    return Warp((Piece(Section.TRUNK, area, labels, shown, field),))
