"""A path tracer that puts every GPU and CPU to work on one picture."""

from . import _core
from ._material import Texture
from ._scene import Camera, Mesh, Scene
from ._session import Picture, Progress, Session, render

__version__: str = _core.version()
__all__ = ["Camera", "Mesh", "Picture", "Progress", "Scene", "Session", "Texture", "render"]
