"""Building and editing scenes."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _shapes, _values
from ._graph import Graph, native_graph
from ._material import MaterialValue, surface
from ._values import Path, four_by_four, kind_named, numbers, point, spelled


class Camera(NamedTuple):
    """In the order of Scene.set_camera's arguments."""

    eye: Sequence[float]
    target: Sequence[float]
    field_of_view: float
    up: Sequence[float]
    orthographic_height: float
    lens_radius: float
    focus_distance: float


class Mesh(NamedTuple):
    """An object's triangles, under the names of Scene.add_mesh's arguments. What it lacks is None."""

    points: NDArray[np.float64]
    triangles: NDArray[np.uint32]
    normals: NDArray[np.float32] | None
    uvs: NDArray[np.float32] | None
    vertex_colours: NDArray[np.float32] | None
    materials: NDArray[np.uint32]
    """For each triangle, a place in Scene.materials."""


class Scene:
    """What to render. +y is up, and colours are linear. A call that raises leaves the scene as it was."""

    def __init__(self) -> None:
        """An empty, dark scene, seen from the origin along -z."""
        self._native = _core.Scene()
        self._names_made = 0

    @classmethod
    def _holding(cls, native: _core.Scene) -> Scene:
        scene = cls()
        scene._native = native
        return scene

    @classmethod
    def load(cls, file: Path, aspect: float = 1.0, **settings: object) -> Scene:
        """Reads a model, a .blend or a .scn file, with any options that act on a scene, as in camera="top".

        A model with no camera is framed for a picture `aspect` times as wide as it is high.
        """
        os.stat(file)  # so that a missing file is a FileNotFoundError
        return cls._holding(_core.Scene.load(os.fsencode(file), aspect, spelled(settings)))

    @classmethod
    def parse(cls, text: str, aspect: float = 1.0) -> Scene:
        """Reads the text of a .scn file."""
        return cls._holding(_core.Scene.parse(os.fsencode(text), aspect))

    def copy(self) -> Scene:
        """An independent scene. It is cheap, because meshes and textures are shared until they are edited."""
        scene = self._holding(self._native.copy())
        scene._names_made = self._names_made
        return scene

    def __copy__(self) -> Scene:
        return self.copy()

    def __deepcopy__(self, _memo: object) -> Scene:
        return self.copy()

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_native": self._native.to_bytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _native=_core.Scene.from_bytes(state["_native"]))

    @property
    def warnings(self) -> list[str]:
        """What was odd in the files, such as a missing texture."""
        return self._native.warnings()

    @property
    def bounds(self) -> NDArray[np.float64]:
        """The low and high corners of a box around all the meshes, as an array of shape (2, 3)."""
        return np.array(self._native.bounds())

    @property
    def camera(self) -> Camera:
        return Camera(*self._native.view())

    def set_camera(
        self,
        eye: ArrayLike,
        target: ArrayLike,
        field_of_view: float = 40,
        up: ArrayLike = (0, 1, 0),
        orthographic_height: float = 0,
        lens_radius: float = 0,
        focus_distance: float = 0,
    ) -> None:
        """The field of view is vertical, in degrees. A focus distance of 0 focuses on the target."""
        self._native.set_view(
            _core.View(
                point(eye, "the eye"),
                point(target, "the target"),
                field_of_view,
                point(up, "the up direction"),
                orthographic_height,
                lens_radius,
                focus_distance,
            )
        )

    def set_pose(self, camera_to_world: ArrayLike, axes: Literal["opengl", "opencv"] = "opengl") -> None:
        """Places the camera by a 4x4 matrix, and keeps its lens.

        In OpenGL's axes +y is up and the view is along -z. In OpenCV's +y is down and the view is along +z.
        """
        self._native.set_pose(four_by_four(camera_to_world), kind_named(axes, _core.Axes.__members__))

    def set_intrinsics(
        self,
        size: tuple[int, int],
        fl_x: float,
        fl_y: float | None = None,
        cx: float | None = None,
        cy: float | None = None,
        distortion: ArrayLike = (),
        fisheye: bool = False,
    ) -> None:
        """Gives the camera a calibrated lens, in pixels of a picture of `size`, and keeps its place.

        The middle of the top left pixel is at (0.5, 0.5), so add 0.5 to a cx and cy that OpenCV has found.
        `distortion` is in OpenCV's order: k1, k2, p1, p2, k3, k4, k5, k6, s1 to s4, or a fisheye's k1 to k4.
        """
        width, height = size
        self._native.set_intrinsics(
            _core.Intrinsics(
                width,
                height,
                fl_x,
                fl_x if fl_y is None else fl_y,
                width / 2 if cx is None else cx,
                height / 2 if cy is None else cy,
                [float(number) for number in np.ravel(distortion)],
                fisheye,
            )
        )

    def set_environment(
        self, source: Path | ArrayLike | Graph, rotation: float = 0, strength: float = 1
    ) -> None:
        """The source is a colour, "sky", "studio", a panorama's file, an array of shape (H, W, 3) or a graph.

        An array of bytes is sRGB, as an image file holds it. Any other is linear.
        """
        if isinstance(source, Graph):
            self._native.set_world(source.native(), rotation, strength)
            return
        if isinstance(source, str | os.PathLike):
            self._native.load_environment(os.fsencode(source), rotation, strength)
            return
        array = np.asarray(source)
        array = (
            _values.linear(array) if array.dtype == np.uint8 and array.ndim > 1 else array.astype(np.float32)
        )
        if array.ndim <= 1:
            self._native.set_environment(_values.colour(array * strength, "the environment"))
        elif array.ndim == 3 and array.shape[2] in (3, 4):
            rgb = np.ascontiguousarray(array[:, :, :3])
            self._native.set_panorama(rgb.shape[1], rgb.shape[0], rgb, rotation, strength)
        else:
            raise ValueError(f"found a shape of {array.shape} for the panorama, expected (H, W, 3)")

    def add_sphere(
        self,
        centre: ArrayLike,
        radius: float,
        kind: Literal["matte", "mirror", "glass"] = "matte",
        colour: ArrayLike = 0.7,
        emission: ArrayLike = 0,
        index: float = 1.5,
    ) -> None:
        """An exact sphere. One that emits is a lamp, and reflects nothing."""
        material = _core.Material(
            kind_named(kind, _core.MaterialKind.__members__),
            _values.colour(colour, "the colour"),
            _values.colour(emission, "the emission"),
            index,
        )
        self._native.add_sphere(point(centre, "the centre"), radius, material)

    def add_textured_sphere(self, centre: ArrayLike, radius: float, **material: MaterialValue) -> None:
        """An exact sphere with any material, given as for add_mesh."""
        self._native.add_textured_sphere(point(centre, "the centre"), radius, surface(material))

    def add_mesh(
        self,
        points: ArrayLike,
        triangles: ArrayLike,
        *,
        name: str | None = None,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        vertex_colours: ArrayLike | None = None,
        attributes: Mapping[str, ArrayLike] | None = None,
        motion: ArrayLike | None = None,
        **material: MaterialValue,
    ) -> str:
        """Adds triangles, with a material as set_material takes it, and returns the name of both.

        Each triangle is three indices into `points`, anticlockwise from outside. The optional arrays have a
        row for each point, and (0, 0) in `uvs` is a texture's top left. An earlier mesh of the same name is
        replaced. `attributes` are for a graph to read, and have one to four numbers for each point.
        `motion` blurs it: the points as the shutter closes, or at several evenly spaced moments up to then.
        """
        corners = _shapes.whole_numbers(triangles, "the triangles must be integers that index the points")
        geometry = _shapes.geometry(
            points, uvs, vertex_colours, attributes, motion, triangles=corners, normals=normals
        )
        name = self._name_for("mesh", name)
        self._native.add_object(os.fsencode(name), geometry, surface(material))
        return name

    def add_curves(
        self,
        points: ArrayLike,
        radii: ArrayLike,
        point_counts: ArrayLike | None = None,
        *,
        name: str | None = None,
        uvs: ArrayLike | None = None,
        vertex_colours: ArrayLike | None = None,
        attributes: Mapping[str, ArrayLike] | None = None,
        motion: ArrayLike | None = None,
        **material: MaterialValue,
    ) -> str:
        """Adds round strands that bend smoothly through their points. The rest is as for add_mesh.

        `points` has the shape (strands, points, 3), or (N, 3) with `point_counts` to say how many each strand
        takes; without those, it is one strand. `radii` is one number, or broadcasts over the points. The
        optional arrays have a row for each point, strand after strand.
        """
        array = np.asarray(points, np.float64)
        if array.ndim == 3 and point_counts is None:
            radii = np.broadcast_to(radii, array.shape[:2])
            point_counts = np.full(array.shape[0], array.shape[1])
            if motion is not None and np.shape(motion)[-3:] == array.shape:
                motion = np.reshape(motion, (-1, array.size // 3, 3))
            array = array.reshape(-1, array.shape[2])
        geometry = _shapes.geometry(array, uvs, vertex_colours, attributes, motion, radii=radii)
        counts = _shapes.whole_numbers(
            len(array) if point_counts is None else point_counts, "the point counts must be whole numbers"
        )
        name = self._name_for("curves", name)
        self._native.add_curves(os.fsencode(name), geometry, counts, surface(material))
        return name

    def add_points(
        self,
        points: ArrayLike,
        radii: ArrayLike,
        *,
        name: str | None = None,
        uvs: ArrayLike | None = None,
        vertex_colours: ArrayLike | None = None,
        attributes: Mapping[str, ArrayLike] | None = None,
        motion: ArrayLike | None = None,
        **material: MaterialValue,
    ) -> str:
        """Adds a sphere at each point, with one radius or one for each. The rest is as for add_mesh."""
        geometry = _shapes.geometry(points, uvs, vertex_colours, attributes, motion, radii=radii)
        name = self._name_for("points", name)
        self._native.add_points(os.fsencode(name), geometry, surface(material))
        return name

    def add_volume(
        self,
        source: Path | ArrayLike | Mapping[str, ArrayLike],
        *,
        name: str | None = None,
        voxel_size: float = 1,
        corner: ArrayLike = (0, 0, 0),
        graph: Graph | Path | None = None,
        **inputs: ArrayLike,
    ) -> str:
        """Adds smoke, cloud or fire, and returns its name, which is also its material's.

        The source is a .vdb file, an array of densities indexed by [x, y, z], or such arrays by name, as in
        {"density": ..., "temperature": ...}. Arrays fill a box from its lowest `corner`. `inputs` are those
        of its principled_volume node, which is called "volume", as in density=5. A graph replaces that node.
        """
        file = b""
        grids = {}
        if isinstance(source, str | os.PathLike):
            os.stat(source)  # so that a missing file is a FileNotFoundError
            if voxel_size != 1 or np.any(corner):
                raise ValueError("a file has its own voxel size and corner; place it with set_transform")
            file = os.fsencode(source)
        else:
            arrays = source if isinstance(source, Mapping) else {"density": source}
            grids = {key: _shapes.voxels(values, key) for key, values in arrays.items()}
        constants = {key: numbers(value) for key, value in inputs.items()}
        volume = _core.Volume(
            grids, voxel_size, point(corner, "the corner"), file, constants, native_graph(graph)
        )
        name = self._name_for("volume", name)
        self._native.add_volume(os.fsencode(name), volume)
        return name

    def set_atmosphere(
        self,
        density: float = 0,
        *,
        scattering: ArrayLike = 1,
        absorption: ArrayLike = 0,
        emission: ArrayLike = 0,
        anisotropy: float = 0,
        graph: Graph | Path | None = None,
    ) -> None:
        """Fills all of space with a medium, or with a graph's volume. With neither, it is taken away.

        The colours are rates per unit of length, at a density of 1.
        """
        self._native.set_atmosphere(
            _core.Atmosphere(
                density,
                _values.colour(scattering, "the scattering"),
                _values.colour(absorption, "the absorption"),
                _values.colour(emission, "the emission"),
                anisotropy,
                native_graph(graph),
            )
        )

    def add_lamp(
        self,
        kind: Literal["point", "spot", "sun", "rectangle", "disc"],
        intensity: ArrayLike,
        *,
        name: str | None = None,
        position: ArrayLike = (0, 0, 0),
        direction: ArrayLike = (0, -1, 0),
        inner_angle: float = 0,
        outer_angle: float = 45,
        radius: float = 0,
        sun_angle: float = 0,
        size: tuple[float, float] = (1, 1),
        up: ArrayLike = (0, 1, 0),
        range: float = 0,
        graph: Graph | Path | None = None,
    ) -> str:
        """Adds a lamp, and returns its name. A name that was added before is replaced.

        The intensity is per steradian, or for a sun the irradiance. Angles are in degrees. `radius` is a
        disc's, or makes a sphere of a point or spot. `size` is a rectangle's, whose height runs towards `up`.
        The light fades to nothing at `range`, unless that is 0. A graph's emission multiplies it.
        """
        lamp = _core.Lamp(
            kind_named(kind, _core.LampKind.__members__),
            _values.colour(intensity, "the intensity"),
            point(position, "the position"),
            point(direction, "the direction"),
            inner_angle,
            outer_angle,
            radius,
            sun_angle,
            *size,
            point(up, "the up direction"),
            range,
            native_graph(graph),
        )
        name = self._name_for("lamp", name)
        self._native.add_lamp(os.fsencode(name), lamp)
        return name

    def _name_for(self, kind: str, name: str | None) -> str:
        self._names_made += name is None
        return f"{kind}#{self._names_made}" if name is None else name

    @property
    def objects(self) -> list[str]:
        """The names of the meshes and lamps that were added, and of the files' nodes.

        Where several share a name, the later ones get .001, .002 and so on. An edit by the shared name
        applies to them all.
        """
        return self._native.objects()

    def mesh(self, name: str, local: bool = False) -> Mesh:
        """A copy of an object's own triangles, as they are posed, in the scene's space or in its own.

        A normal of zero stands for the triangle's own. Lamps, groups, curves and points have none.
        """
        points, triangles, normals, uvs, colours, materials = self._native.mesh(os.fsencode(name), local)

        def attribute(data: bytearray, columns: int) -> NDArray[np.float32] | None:
            return np.frombuffer(data, np.float32).reshape(-1, columns) if data else None

        return Mesh(
            np.frombuffer(points, np.float64).reshape(-1, 3),
            np.frombuffer(triangles, np.uint32).reshape(-1, 3),
            attribute(normals, 3),
            attribute(uvs, 2),
            attribute(colours, 4),
            np.frombuffer(materials, np.uint32),
        )

    def remove(self, name: str) -> None:
        """What came from a file is only hidden."""
        self._native.remove(os.fsencode(name))

    def transform(self, name: str) -> NDArray[np.float64]:
        return np.array(self._native.transform(os.fsencode(name)))

    def set_transform(self, name: str, matrix: ArrayLike) -> None:
        """Places an object within its parent. The matrix is 4x4, with the translation in its last column."""
        self._native.set_transform(os.fsencode(name), four_by_four(matrix))

    def set_visible(self, name: str, visible: bool) -> None:
        self._native.set_visible(os.fsencode(name), visible)

    def set_intensity(self, name: str, intensity: ArrayLike) -> None:
        """Changes a lamp's light."""
        self._native.set_intensity(os.fsencode(name), _values.colour(intensity, "the intensity"))

    @property
    def animations(self) -> dict[str, float]:
        """Each one's length in seconds. Session.render's `frame` and `animation` play them."""
        return self._native.animations()

    @property
    def materials(self) -> list[str]:
        return self._native.materials()

    def material(self, name: str) -> dict[str, float | tuple[float, ...]]:
        """Every parameter of a material, without its textures."""
        parameters = self._native.material(os.fsencode(name))
        return {key: values[0] if len(values) == 1 else tuple(values) for key, values in parameters.items()}

    def set_material(self, name: str, **changes: MaterialValue) -> None:
        """Changes parameters, as in roughness=0.2, and textures, as in colour_texture=array or None."""
        self._native.set_material(os.fsencode(name), surface(changes))

    def set_graph_input(self, material: str, node: str, name: str, value: ArrayLike) -> None:
        """Changes one constant of a material's graph."""
        self._native.set_graph_input(os.fsencode(material), os.fsencode(node), name, numbers(value))
