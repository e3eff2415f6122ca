#pragma once

// The host's one build of kernels/graph, in exact arithmetic. The kernels' files describe these functions.

#include "kernels/graph/closures.h"
#include "kernels/graph/point.h"

namespace equilux::kernel {

const float4* begin_program(const float4* program, GraphPoint* point, Closures* closures);
const float4* run_program(const float4* program, GraphPoint* point, float4* registers, Closures* closures);
float4 emission_of_program(const float4* program, GraphPoint* point, const float4* albedos);

MediumPoint medium_of_program(const float4* program, GraphPoint* point, uint random);

void make_exit_closures(Closures* closures, float4 normal, float4 smooth, float4 face);
void start_closures(Closures* closures);
void finish_closures(Closures* closures);
LobesValue evaluate_lobes(const Closures* closures, float4 direction);
LobesSample sample_lobes(const Closures* closures, float u, float turn, float choice);
void keep_narrow_lobes_of(Closures* closures);
LobesPassage passage_through_lobes(const Closures* closures);

}  // namespace equilux::kernel
