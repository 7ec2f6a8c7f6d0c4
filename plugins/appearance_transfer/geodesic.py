"""The `complete_colours` hook without learning: the nearest colour along the body's surface."""

import numpy as np
from numba import njit

from wearwhere.core import hookimpl
from wearwhere.hooks.bodies import Surface
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import Label, among

SMOOTHING_PASSES = 3


@hookimpl
def complete_colours(surface: Surface, colours: np.ndarray, known: np.ndarray) -> np.ndarray:
    colours = colours[nearest_known(surface, known)].astype(np.float32)
    corners = surface.triangles.ravel()
    counts = np.bincount(corners, minlength=len(known)).clip(1)
    for _ in range(SMOOTHING_PASSES):
        faces = colours[surface.triangles].mean(axis=1).repeat(3, axis=0)
        around = np.stack([np.bincount(corners, faces[:, c], len(known)) for c in range(3)], axis=1)
        colours[~known] = (around / counts[:, None])[~known]
    return colours


def source_vertices(
    figure: Figure, hiding: frozenset[Label]
) -> tuple[tuple[np.ndarray, np.ndarray], np.ndarray]:
    """Each vertex's (rows, columns) on the working grid, and whether it shows there unhidden."""
    limit = np.array(figure.labels.shape[::-1]) - 1
    columns, rows = figure.project(figure.fit.vertices).round().astype(int).clip(0, limit).T
    return (rows, columns), figure.raster.visible & ~among(figure.labels[rows, columns], hiding)


def nearest_known(surface: Surface, known: np.ndarray) -> np.ndarray:
    """For each vertex, the index of the nearest known one along the edges of the mesh at rest."""
    edges = surface.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2).astype(np.int64)
    offsets = surface.rest[edges[:, 0]] - surface.rest[edges[:, 1]]
    # Clothes change more down the body than around it.
    return _relax(edges, np.linalg.norm(offsets * (1.0, 3.0, 1.0), axis=1), known)


@njit(cache=True, nogil=True)
def _relax(edges: np.ndarray, lengths: np.ndarray, known: np.ndarray) -> np.ndarray:
    nearest = np.arange(len(known))
    distance = np.where(known, 0.0, np.inf)
    changed = True
    while changed:
        changed = False
        for edge, (first, second) in enumerate(edges):
            for a, b in ((first, second), (second, first)):
                if distance[a] + lengths[edge] < distance[b]:
                    distance[b], nearest[b], changed = distance[a] + lengths[edge], nearest[a], True
    return nearest
