// A four-wide BVH with one sphere to a leaf, walked one ray at a time: bounced rays share too little
// for packets to pay. A child is a node's index, or a sphere's with its bits inverted.

#define STACK_SIZE (3 * BVH_DEPTH_LIMIT + 1)
#define MISSED 0x7f000000u

typedef struct {
    float x, y, z;
} Point;

INLINE float safe_inverse(float value) {
    return ratio(1.0f, fabs(value) < 1e-18f ? 1e-18f : value);
}

INLINE uint distance_to_leaf(Point origin, Point direction, Row sphere) {
    const float x = sphere.x - origin.x, y = sphere.y - origin.y, z = sphere.z - origin.z;
    const float middle = x * direction.x + y * direction.y + z * direction.z;
    const float aside_x = x - middle * direction.x, aside_y = y - middle * direction.y;
    const float aside_z = z - middle * direction.z;
    const float half_chord =
        root_of(sphere.w * sphere.w - aside_x * aside_x - aside_y * aside_y - aside_z * aside_z);
    return min(as_uint(middle - half_chord), as_uint(middle + half_chord));
}

INLINE void put_in_order(uint* first, uint* second) {
    const uint lower = min(*first, *second);
    *second = max(*first, *second);
    *first = lower;
}

/// The nearest sphere within `*distance`, other than `ignored`, or -1. With `any_will_do`, the first found.
INLINE int walk_bvh(World world, Point origin, Point direction, float* distance, int ignored,
                    bool any_will_do) {
    const Point slope = {safe_inverse(direction.x), safe_inverse(direction.y), safe_inverse(direction.z)};
    const Point start = {-origin.x * slope.x, -origin.y * slope.y, -origin.z * slope.z};
    const int near_x = slope.x < 0.0f ? 1 : 0, near_y = slope.y < 0.0f ? 3 : 2, near_z = slope.z < 0.0f ? 5 : 4;
    int waiting[STACK_SIZE];
    uint waiting_entry[STACK_SIZE];
    int top = 0, found = -1, child = (int)world.view->root;
    uint nearest = as_uint(*distance);

    for (;;) {
        bool descends = false;
        if (child >= 0) {
            __global const Row* node = world.nodes + child * NODE_ROWS;
            const Row enter_x = node[near_x] * slope.x + start.x, leave_x = node[near_x ^ 1] * slope.x + start.x;
            const Row enter_y = node[near_y] * slope.y + start.y, leave_y = node[near_y ^ 1] * slope.y + start.y;
            const Row enter_z = node[near_z] * slope.z + start.z, leave_z = node[near_z ^ 1] * slope.z + start.z;
            const Row enter = later(later(enter_x, enter_y), later(enter_z, ROW(0.0f)));
            const Row leave = sooner(sooner(leave_x, leave_y), sooner(leave_z, ROW(as_float(nearest))));
            const Row entry = entry_or(enter, leave * 1.000001f, as_float(MISSED));

            // The child's number rides in the low bits of its distance, so sorting moves one value.
            uint first = as_uint(entry.x) & 0x7ffffffcu, second = (as_uint(entry.y) & 0x7ffffffcu) | 1u;
            uint third = (as_uint(entry.z) & 0x7ffffffcu) | 2u, fourth = (as_uint(entry.w) & 0x7ffffffcu) | 3u;
            put_in_order(&first, &second);
            put_in_order(&third, &fourth);
            put_in_order(&first, &third);
            put_in_order(&second, &fourth);
            put_in_order(&second, &third);

            __global const int* children = (__global const int*)(node + 6);
#define POSTPONE(key)                          \
    if (key < MISSED) {                        \
        waiting[top] = children[key & 3u];     \
        waiting_entry[top++] = key & ~3u;      \
    }
            if (second < MISSED) {
                POSTPONE(fourth)
                POSTPONE(third)
                POSTPONE(second)
            }
            descends = first < MISSED;
            if (descends) child = children[first & 3u];
        } else {
            const uint hit = distance_to_leaf(origin, direction, world.spheres[~child]);
            if (hit < nearest && ~child != ignored) {
                nearest = hit;
                found = ~child;
                if (any_will_do) break;
            }
        }
        if (!descends) {
            while (!any_will_do && top > 0 && waiting_entry[top - 1] > nearest) --top;
            if (top == 0) break;
            child = waiting[--top];
        }
    }
    *distance = as_float(nearest);
    return found;
}
