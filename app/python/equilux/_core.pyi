from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, TypeAlias

from numpy import generic
from numpy.typing import NDArray

_Array: TypeAlias = NDArray[generic]
_Three: TypeAlias = Sequence[float]
_Matrix: TypeAlias = list[list[float]]

class MaterialKind:
    __members__: ClassVar[dict[str, MaterialKind]]

class Material:
    def __init__(self, kind: MaterialKind, colour: _Three, emission: _Three, index: float, /) -> None: ...

class LampKind:
    __members__: ClassVar[dict[str, LampKind]]

class Lamp:
    def __init__(
        self,
        kind: LampKind,
        intensity: _Three,
        position: _Three,
        direction: _Three,
        inner_angle: float,
        outer_angle: float,
        radius: float,
        sun_angle: float,
        width: float,
        height: float,
        up: _Three,
        reach: float,
        graph: Graph,
        /,
    ) -> None: ...

class View:
    def __init__(
        self,
        eye: _Three,
        target: _Three,
        field_of_view: float,
        up: _Three,
        orthographic_height: float,
        lens_radius: float,
        focus_distance: float,
        /,
    ) -> None: ...

class Intrinsics:
    def __init__(
        self,
        width: float,
        height: float,
        fl_x: float,
        fl_y: float,
        cx: float,
        cy: float,
        distortion: Sequence[float],
        fisheye: bool,
        /,
    ) -> None: ...

class Axes:
    __members__: ClassVar[dict[str, Axes]]

class TextureMap:
    def __init__(
        self, width: int, height: int, rgba: _Array, file: bytes, nearest: bool, cubic: bool, repeat: bool, /
    ) -> None: ...

class Surface:
    def __init__(
        self, parameters: dict[str, list[float]], textures: dict[str, TextureMap], graph: Graph | None, /
    ) -> None: ...

class ShaderNode:
    def __init__(
        self,
        kind: str,
        values: dict[str, list[float]],
        links: dict[str, str],
        modes: dict[str, str],
        table: list[list[float]],
        stops: list[list[float]],
        attribute: bytes,
        ies: bytes,
        image: TextureMap,
        /,
    ) -> None: ...

class Graph:
    def __init__(
        self,
        nodes: dict[str, ShaderNode],
        surface: str,
        displacement: str,
        displacement_method: str,
        edge_length: float,
        z_up: bool,
        file: bytes,
        volume: str,
        aovs: dict[str, str],
        /,
    ) -> None: ...

class Geometry:
    def __init__(
        self,
        points: _Array,
        triangles: _Array,
        normals: _Array,
        uvs: _Array,
        colours: _Array,
        attributes: dict[str, _Array],
        radii: _Array,
        motion: list[_Array],
        /,
    ) -> None: ...

class Volume:
    def __init__(
        self,
        grids: dict[str, _Array],
        voxel_size: float,
        corner: _Three,
        file: bytes,
        inputs: dict[str, list[float]],
        graph: Graph,
        /,
    ) -> None: ...

class Atmosphere:
    def __init__(
        self,
        density: float,
        scattering: _Three,
        absorption: _Three,
        emission: _Three,
        anisotropy: float,
        graph: Graph,
        /,
    ) -> None: ...

class Scene:
    def copy(self) -> Scene: ...
    @staticmethod
    def load(file: bytes, aspect: float, settings: Mapping[str, bytes], /) -> Scene: ...
    @staticmethod
    def parse(text: bytes, aspect: float, /) -> Scene: ...
    def warnings(self) -> list[str]: ...
    def settings(self, own: Mapping[str, bytes], /) -> dict[str, bytes]: ...
    def view(self) -> tuple[_Three, _Three, float, _Three, float, float, float]: ...
    def set_view(self, view: View, /) -> None: ...
    def set_pose(self, camera_to_world: _Matrix, axes: Axes, /) -> None: ...
    def set_intrinsics(self, intrinsics: Intrinsics, /) -> None: ...
    def to_bytes(self) -> bytes: ...
    @staticmethod
    def from_bytes(data: bytes, /) -> Scene: ...
    def mesh(self, name: bytes, local: bool, /) -> tuple[bytearray, ...]: ...
    def bounds(self) -> _Matrix: ...
    def set_environment(self, radiance: _Three, /) -> None: ...
    def load_environment(self, source: bytes, rotation: float, strength: float, /) -> None: ...
    def set_panorama(
        self, width: int, height: int, rgb: _Array, rotation: float, strength: float, /
    ) -> None: ...
    def add_sphere(self, centre: _Three, radius: float, material: Material, /) -> None: ...
    def add_textured_sphere(self, centre: _Three, radius: float, surface: Surface, /) -> None: ...
    def add_object(self, name: bytes, geometry: Geometry, surface: Surface, /) -> None: ...
    def add_curves(
        self, name: bytes, geometry: Geometry, point_counts: _Array, surface: Surface, /
    ) -> None: ...
    def add_points(self, name: bytes, geometry: Geometry, surface: Surface, /) -> None: ...
    def add_volume(self, name: bytes, volume: Volume, /) -> None: ...
    def set_atmosphere(self, atmosphere: Atmosphere, /) -> None: ...
    def add_lamp(self, name: bytes, lamp: Lamp, /) -> None: ...
    def remove(self, name: bytes, /) -> None: ...
    def objects(self) -> list[str]: ...
    def transform(self, name: bytes, /) -> _Matrix: ...
    def set_transform(self, name: bytes, matrix: _Matrix, /) -> None: ...
    def set_visible(self, name: bytes, visible: bool, /) -> None: ...
    def set_intensity(self, name: bytes, intensity: _Three, /) -> None: ...
    def animations(self) -> dict[str, float]: ...
    def materials(self) -> list[str]: ...
    def material(self, name: bytes, /) -> dict[str, list[float]]: ...
    def set_material(self, name: bytes, changes: Surface, /) -> None: ...
    def set_graph_input(self, material: bytes, node: bytes, name: str, values: list[float], /) -> None: ...
    def set_world(self, graph: Graph, rotation: float, strength: float, /) -> None: ...

class Floats: ...

class Picture:
    width: int
    height: int
    spp: int
    noise: float
    complete: bool
    report: str
    def warnings(self) -> list[str]: ...
    def pixels(self) -> Floats: ...
    def passes(self) -> dict[str, Floats]: ...
    def manifest(self, name: str) -> str: ...
    def matrices(self) -> list[_Matrix]: ...
    def to_bytes(self) -> bytes: ...
    @staticmethod
    def from_bytes(data: bytes, /) -> Picture: ...
    def save(self, file: bytes, exposure: float, width: int, height: int, pixels: _Array, /) -> None: ...

class Session:
    def render(
        self,
        scene: Scene,
        spp: int,
        passes: list[str],
        settings: Mapping[str, bytes],
        on_progress: Callable[[float, int, float], bool],
        next_scene: Scene | None,
        /,
    ) -> Picture: ...
    def partial_picture(self) -> Picture: ...

def version() -> str: ...
