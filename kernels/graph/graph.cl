// Every file of the machine for shader graphs, in order. It sees nothing of the scene but a GraphPoint. The
// host compiles it once, in engine/graph/machine.cpp.

// clang-format off: it would sort them
#include "kernels/graph/declaration.cl"
#include "kernels/graph/functions.cl"
#include "kernels/graph/nodes/conversions.cl"
#include "kernels/graph/nodes/maths.cl"
#include "kernels/graph/nodes/vector_maths.cl"
#include "kernels/graph/nodes/colour.cl"
#include "kernels/graph/nodes/curves.cl"
#include "kernels/graph/nodes/spectra.cl"
#include "kernels/graph/nodes/ies.cl"
#include "kernels/graph/nodes/hashes.cl"
#include "kernels/graph/nodes/noise.cl"
#include "kernels/graph/nodes/voronoi.cl"
#include "kernels/graph/nodes/gabor.cl"
#include "kernels/graph/nodes/patterns.cl"

#include "kernels/graph/lobes/lobes.cl"
#include "kernels/graph/nodes/shaders.cl"

#include "kernels/graph/machine.cl"
