"""Flat-shaded pictures by the painter's algorithm, since a farm's machines seldom have a graphics driver."""

import colorsys

import numpy as np
from PIL import Image, ImageDraw

from .._arguments import Floats
from ..mesh import Mesh
from .job import TILE

BACKGROUND = (232, 234, 237)
_TOWARDS_EYE = np.array([0.5, 0.35, 0.79]) / np.linalg.norm([0.5, 0.35, 0.79])
_RIGHT = np.cross([0, 1, 0], _TOWARDS_EYE) / np.linalg.norm(np.cross([0, 1, 0], _TOWARDS_EYE))
_VIEW = np.stack([_RIGHT, np.cross(_TOWARDS_EYE, _RIGHT), _TOWARDS_EYE], axis=1)
_LIGHT = np.array([-0.36, 0.6, 0.71])
_GOLDEN_TURN = 0.381966
_OVERSAMPLING = 2


def sketch(mesh: Mesh, framed: Floats, margin: float, shifts: Floats | None = None) -> Image.Image:
    """Gives each part a hue, moves it by its row of `shifts`, and fills the picture with the points `framed`."""
    size = np.array(TILE) * _OVERSAMPLING
    picture = Image.new("RGB", (int(size[0]), int(size[1])), BACKGROUND)
    if len(mesh.triangles) and len(framed):
        corners = (mesh.positions[mesh.triangles] + (0 if shifts is None else shifts[mesh.parts, None])) @ _VIEW
        low, high = (framed @ _VIEW[:, :2]).min(axis=0), (framed @ _VIEW[:, :2]).max(axis=0)
        scale = (size / np.maximum(high - low, 1e-9)).min() / margin
        outlines = (corners[:, :, :2] - (low + high) / 2) * [scale, -scale] + size / 2

        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        is_seen = (
            (normals[:, 2] > 0) & (outlines.max(axis=1) > 0).all(axis=1) & (outlines.min(axis=1) < size).all(axis=1)
        )
        light = 0.45 + 0.55 * np.maximum(normals @ _LIGHT, 0) / np.maximum(np.linalg.norm(normals, axis=1), 1e-300)
        hues = np.array(
            [colorsys.hsv_to_rgb(part * _GOLDEN_TURN % 1, 0.35, 250) for part in range(mesh.parts.max() + 1)]
        )
        colours = (hues[mesh.parts] * np.where(mesh.interior, 0.7 * light, light)[:, None]).astype(int)

        # By its furthest corner, a floor goes under all that lies on it.
        order = np.argsort(corners[:, :, 2].min(axis=1), kind="stable")
        order = order[is_seen[order]]
        draw = ImageDraw.Draw(picture)
        for outline, colour in zip(outlines[order].reshape(-1, 6).tolist(), colours[order].tolist(), strict=True):
            draw.polygon(outline, tuple(colour))
    return picture.reduce(_OVERSAMPLING)
