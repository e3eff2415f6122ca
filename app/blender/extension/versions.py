"""What the running Blender's Cycles does otherwise than that of 4.5, which the engine follows."""

import bpy

_VERSION = bpy.app.version

HUES_STOP_AT_ZERO = _VERSION < (4, 3)
"""Hue/Saturation/Value does not wrap a hue that it has turned below zero."""
ROUGH_DIFFUSE_LOSES_LIGHT = _VERSION < (4, 3)
BUMPS_SPAN_A_PIXEL = _VERSION < (4, 4)
SMALL_SUBSURFACES_ARE_DIFFUSE = _VERSION < (4, 4)
BUMPS_FADE_SOONER = _VERSION < (4, 5)
"""Towards the edge of the shadow on a diffuse surface."""
LAMPS_ARE_NOT_OBJECTS = _VERSION < (4, 5)
INSTANCE_ATTRIBUTES_ARE_HIDDEN = _VERSION < (4, 5)
"""From Python. Cycles reads them."""

POWERS_OF_ZERO_ARE_ZERO = _VERSION >= (5, 0)
IES_EDGES_ARE_REPEATED = _VERSION >= (5, 0)
VOXELS_ARE_CENTRED = _VERSION >= (5, 0)
"""On the points where OpenVDB has their values."""
VORONOI_HAS_OTHER_CELLS = _VERSION >= (5, 0)
NORMAL_MAPS_PRECEDE_DISPLACEMENT = _VERSION >= (5, 0)
"""Unless the node says otherwise, as it can from 5.1 on."""
HAS_NEW_RANDOM_WALK = _VERSION >= (5, 2)
"""With it came negative anisotropy, for every walk."""
