// A medium that varies is looked at only at tentative collisions, which fall at random and as densely as a
// coarse grid of majorants says. So there is no step to set, and no bias while the majorants hold.

#define COLLISION_LIMIT 2048u  // on one ray, which is then taken to be absorbed

INLINE bool varies(const Span* span) {
    return HAS_VOLUME_GRAPHS && span->volume->first_majorant_row != 0;
}

/// One axis of a walk through the cells (Amanatides and Woo 1987).
typedef struct {
    int cell, left, stride;  // `left` is how many more cells lie ahead
    float leave, across;
} CellAxis;

INLINE CellAxis cell_axis(float origin, float direction, float from, int cells, int stride) {
    origin *= (float)cells;
    direction *= (float)cells;
    const int cell = (int)lesser(greater(origin + direction * from, 0.0f), (float)(cells - 1));
    const float slope = safe_inverse(direction);
    const bool rises = slope > 0.0f;
    const CellAxis axis = {cell * stride, rises ? cells - 1 - cell : cell, rises ? stride : -stride,
                           ((float)(cell + (rises ? 1 : 0)) - origin) * slope, fabs(slope)};
    return axis;
}

/// Without a branch, since which axis comes next cannot be foreseen.
INLINE void step_along(CellAxis* axis, int steps) {
    axis->cell += axis->stride * steps;
    axis->leave = mul_add(axis->across, (float)steps, axis->leave);
    axis->left -= steps;
}

/// Moves the span on to its next collision, which is FAR if there is none.
INLINE void find_collision(MediumRay* ray, Span* span, float u, bool for_emission) {
    float from = span->next;
    __global const Volume* volume = span->volume;
    __global const Majorant* majorants =
        (__global const Majorant*)(ray->volumes + volume->first_majorant_row) +
        (for_emission ? volume->first_glow_majorant : 0);
    const float4 origin =
        transformed(volume->to_box, to_mesh(&ray->local_world, span->instance, ray->origin, 1.0f), 1.0f);
    const float4 direction =
        transformed(volume->to_box, to_mesh(&ray->local_world, span->instance, ray->direction, 0.0f), 0.0f);
    CellAxis x = cell_axis(origin.x, direction.x, from, volume->cells[0], 1);
    CellAxis y = cell_axis(origin.y, direction.y, from, volume->cells[1], volume->cells[0]);
    CellAxis z =
        cell_axis(origin.z, direction.z, from, volume->cells[2], volume->cells[0] * volume->cells[1]);
    const float end = span->leave, density_scale = volume->density_scale;
    float depth = depth_stopping(u);
    uint cells = 0;
    span->next = FAR;
    span->rate = 1.0f;
    for (; (x.left | y.left | z.left) >= 0 && from < end; ++cells) {
        const float rate = as_float((uint)majorants[x.cell + y.cell + z.cell] << 16) * density_scale;
        const float soonest = lesser(lesser(x.leave, y.leave), z.leave),
                    to = greater(lesser(soonest, end), from);
        const float crossed = rate * (to - from);
        if (crossed > depth) {
            span->next = from + fast_div(depth, rate);
            span->rate = rate;
            break;
        }
        depth -= crossed;
        from = to;
        const int along_x = soonest == x.leave, along_y = soonest == y.leave;
        step_along(&x, along_x);
        step_along(&y, along_y);
        step_along(&z, 1 - (along_x | along_y));
    }
    ray->steps += cells / 4;
}

/// The medium at the span's next collision, as shares of the majorant. Where it would pass that, it is
/// thinned, which keeps its colour and makes no light.
INLINE MediumPoint collide(MediumRay* ray, const Span* span) {
    MediumPoint medium = medium_in(ray, span, span->next);
    const float scale = fast_div(1.0f, greater(span->rate, largest_xyz(medium.extinction)));
    medium.extinction = medium.extinction * scale;
    medium.scattering = medium.scattering * scale;
    medium.kept_scattering = medium.kept_scattering * scale;
    medium.emission = medium.emission * scale;
    ++ray->collisions;
    return medium;
}

INLINE float4 null_share(const MediumPoint* collision) {
    const float4 left = FLOAT4(1.0f) - collision->extinction;
    return make_float4(greater(left.x, 0.0f), greater(left.y, 0.0f), greater(left.z, 0.0f), 0.0f);
}

/// Russian roulette, for a ray whose weight has fallen under `least`. False where it ends.
INLINE bool survives_in_medium(MediumRay* ray, float least) {
    const float survival =
        ray->collisions < COLLISION_LIMIT ? fast_div(largest_xyz(ray->weight), least) : 0.0f;
    if (survival >= 1.0f) return true;
    const bool survives = next_random(&ray->random) < survival;
    ray->weight = ray->weight * (survives ? fast_div(1.0f, survival) : 0.0f);
    return survives;
}
