"""The sheen of Zeltner et al. (2022), for make-albedo-tables.

Rays are traced through a white layer of upright SGGX fibres (Heitz et al. 2015), of unit density and depth.
A linearly transformed cosine is then fitted to those that come back out.
"""
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]

RAYS, FEWEST_TO_FIT = 100_000, 300
RINGS, SECTORS = 16, 8


def reflected_rays(roughness: float, cosine: float) -> Array:
    random = np.random.default_rng(1)
    stretch = np.array([[1], [1], [roughness**2]])
    direction = -np.array([[np.sqrt(1 - cosine**2)], [0], [cosine]]) * np.ones(RAYS)
    height, reflected = np.zeros(RAYS), []
    while len(height) > 0:
        view = -direction * stretch
        extinction = np.linalg.norm(view, axis=0)
        height = height + direction[2] * random.exponential(size=len(height)) / extinction
        reflected.append(direction[:, height > 0])
        inside = (-1 < height) & (height <= 0)
        direction, height, view = direction[:, inside], height[inside], (view / extinction)[:, inside]
        anywhere = random.normal(size=direction.shape)
        flake = (view + anywhere / np.linalg.norm(anywhere, axis=0)) * stretch
        direction = direction - 2 * flake * (direction * flake).sum(0) / (flake**2).sum(0)
    return np.hstack(reflected)


def fitted_transform(rays: Array) -> tuple[float, float]:
    """The scale and shear with the least cubed error, which is the measure of Heitz et al. (2016)."""
    roots, turns = (np.arange(RINGS)[:, None] + 0.5) / RINGS, (np.arange(SECTORS) + 0.5) * np.pi / SECTORS
    areas = 4 * np.pi * roots / (RINGS * SECTORS)
    counts = np.histogram2d(np.sqrt(rays[2]), np.arctan2(np.abs(rays[1]), rays[0]), (RINGS, SECTORS),
                            ((0, 1), (0, np.pi)))[0]
    z = roots**2
    x, y = np.sqrt(1 - z**2) * np.cos(turns), np.sqrt(1 - z**2) * np.sin(turns)
    scale, shear = 0.5, 0.0
    for reach in (0.5, 0.1, 0.02, 0.004):
        scales = np.maximum(scale + np.linspace(-reach, reach, 21), 0.005)[:, None, None, None]
        shears = np.maximum(shear + np.linspace(-reach, reach, 21), 0)[:, None, None]
        density = z / np.pi * (scales / ((scales * x - shears * z) ** 2 + (scales * y) ** 2 + z**2)) ** 2
        errors = (np.abs(density - counts / (areas * rays.shape[1])) ** 3 * areas).sum((2, 3))
        best = np.unravel_index(errors.argmin(), errors.shape)
        scale, shear = scales.flat[best[0]], shears.flat[best[1]]
    return scale, shear


def fibre_layer(roughness: float, cosines: Array) -> list[Array]:
    """The albedos, scales and shears. Where too few rays come back, the last fit stays."""
    columns, transform = [], (0.02, 0.0)
    for cosine in cosines:
        rays = reflected_rays(max(roughness, 0.01), cosine)
        if rays.shape[1] >= FEWEST_TO_FIT:
            transform = fitted_transform(rays)
        columns.append((rays.shape[1] / RAYS, *transform))
    return list(np.transpose(columns))
