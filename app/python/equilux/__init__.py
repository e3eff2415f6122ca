"""A path tracer that puts every GPU and CPU to work on one picture."""

from . import _core
from ._graph import Graph, Node
from ._scene import Camera, Mesh, Scene
from ._session import Picture, Progress, Session, render
from ._texture import Texture

__version__: str = _core.version()
__all__ = ["Camera", "Graph", "Mesh", "Node", "Picture", "Progress", "Scene", "Session", "Texture", "render"]
