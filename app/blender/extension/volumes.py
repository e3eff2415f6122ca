"""The grids of volume objects and of smoke simulations."""

from pathlib import Path
from typing import Any

import numpy as np

from . import vdb_transforms, versions
from .attributes import finite
from .geometry import Geometry
from .notes import Minor
from .protocol import Array, Json
from .temporary import plainly_named_folder

_UUID = slice(21, 57)
_SMOKE_CHANNELS = {"density": 1, "flame": 1, "heat": 1, "temperature": 1, "color": 4, "velocity": 3}
_UNREAD = "it is left out, since no volume shader reads any of its grids"
_UNMOVED = Minor("its grids lie half a voxel off, since its file was written as a stream")


def _vdb_bytes(source: Any) -> Array | None:
    grids = source.data.grids
    if source.original.type == "VOLUME" and not source.modifiers:
        return np.fromfile(grids.frame_filepath, np.uint8)
    with plainly_named_folder() as folder:
        path = folder / "grids.vdb"
        try:
            grids.save(str(path))
        except RuntimeError:
            return None
        data = np.fromfile(path, np.uint8)
    data[_UUID] = ord("0")  # or the same grids would be sent again with each frame
    return data


def read_volume(source: Any, names: frozenset[str]) -> Geometry:
    """With only the grids of those names."""
    grids = source.data.grids
    if not grids.load():
        return Geometry(notes=(f"its grids cannot be read: {grids.error_message}",))
    wanted = sorted(names & {grid.name for grid in grids})
    if not wanted:
        return Geometry(notes=(_UNREAD,) if grids else ())
    data = _vdb_bytes(source)
    if data is None:
        return Geometry(notes=("it is left out, since its grids cannot be written to a temporary file",))
    fields = {
        "shape": "vdb",
        "name": Path(grids.frame_filepath).name or source.data.name,
        "grids": wanted,
        "medium_scales": source.data.render.space == "OBJECT",
    }
    # The engine moves each grid by half a voxel, as Cycles did.
    placed = vdb_transforms.moved(data, -0.5) if versions.VOXELS_ARE_CENTRED else data
    if placed is None:
        return Geometry(fields, {"file": data}, (_UNMOVED,))
    return Geometry(fields, {"file": placed})


def smoke_domain(source: Any) -> Any:
    """Its settings, or None."""
    for modifier in source.modifiers:
        is_domain = modifier.type == "FLUID" and modifier.fluid_type == "DOMAIN"
        if is_domain and modifier.domain_settings.domain_type == "GAS":
            return modifier.domain_settings
    return None


def _smoke_colours(premultiplied: Array) -> Array:
    """An empty voxel takes the colour of its neighbours, so that the smoke's edge does not fade to black."""
    around = premultiplied
    for axis in range(3):
        around = around + np.roll(around, 1, axis) + np.roll(around, -1, axis)
    rgba = np.where(premultiplied[..., 3:] > 0, premultiplied, around)
    return np.asarray(rgba[..., :3] / rgba[..., 3:].clip(1e-30))


def _smoke_voxels(domain: Any, name: str) -> Array | None:
    """By z, y, x and channel, with a border of one voxel. None if this frame has not been simulated."""
    is_fine = domain.use_noise and name not in ("heat", "velocity")
    sides = [side * (domain.noise_scale if is_fine else 1) for side in domain.domain_resolution]
    voxels, stored = (
        np.empty((*sides[::-1], _SMOKE_CHANNELS[name]), np.float32),
        getattr(domain, f"{name}_grid"),
    )
    if not voxels.size or len(stored) != voxels.size:
        return None
    stored.foreach_get(voxels.ravel())
    voxels = np.pad(finite(voxels), ((1, 1), (1, 1), (1, 1), (0, 0)))
    voxels[np.abs(voxels).max(axis=3) <= domain.clipping] = 0
    return _smoke_colours(voxels) if name == "color" else voxels


def _layout(mesh: Any, shape: tuple[int, ...]) -> Json:
    """Within its border, a grid fills the texture space of the domain's mesh."""
    half = np.array(mesh.texspace_size)
    voxel = 2 * half / (np.array(shape[2::-1]) - 2)
    first_centre = np.array(mesh.texspace_location) - half - voxel / 2
    return {"shape": shape, "voxel": voxel.tolist(), "first_centre": first_centre.tolist()}


def read_smoke(source: Any, names: frozenset[str], frame: int) -> Geometry:
    domain, mesh = smoke_domain(source), source.data
    if not names & _SMOKE_CHANNELS.keys():
        return Geometry(notes=(_UNREAD,))
    if not domain.cache_frame_start <= frame <= domain.cache_frame_end:
        return Geometry()
    grids = {name: _smoke_voxels(domain, name) for name in sorted(names & _SMOKE_CHANNELS.keys())}
    found = {name: voxels for name, voxels in grids.items() if voxels is not None}
    fields = {"shape": "voxels", "grids": {name: _layout(mesh, one.shape) for name, one in found.items()}}
    notes = () if found else ("its smoke has not been simulated for this frame",)
    return Geometry(fields, {f"grid:{name}": voxels for name, voxels in found.items()}, notes)
