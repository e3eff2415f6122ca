// Every file of the machine for shader graphs, in order. It sees nothing of the scene but a GraphPoint. The
// host compiles it once, in engine/graph/machine.cpp.

// clang-format off: it would sort them
#include "kernels/graph/declaration.cl"
#include "kernels/graph/functions.cl"
#include "kernels/graph/nodes/conversions.cl"

#include "kernels/graph/lobes/arithmetic.cl"
#include "kernels/graph/lobes/list.cl"
#include "kernels/graph/lobes/tables.cl"
#include "kernels/graph/lobes/normals.cl"
#include "kernels/graph/lobes/diffuse.cl"
#include "kernels/graph/lobes/sheen.cl"
#include "kernels/graph/lobes/toon.cl"
#include "kernels/graph/lobes/fresnel.cl"
#include "kernels/graph/lobes/distributions.cl"
#include "kernels/graph/lobes/microfacets.cl"
#include "kernels/graph/lobes/microfacet_energy.cl"
#include "kernels/graph/lobes/lobes.cl"
#include "kernels/graph/nodes/microfacet_shaders.cl"
#include "kernels/graph/nodes/principled.cl"
#include "kernels/graph/nodes/shaders.cl"

#include "kernels/graph/machine.cl"
