// The lane types. A work-item traces LANES paths at once: one on a GPU, a vector's worth on a CPU.
// Code written on them uses ?: in place of branches, and ANY to skip what no lane needs.
// engine/host_kernels/host_lanes.hpp is this file's counterpart for the host's own build of the kernels.

#define INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE static __attribute__((noinline))
// PoCL compiles three copies of all that is inlined into a kernel.
#if ON_CPU || defined(__x86_64__)
#define KERNEL_BODY OUT_OF_LINE
#else
#define KERNEL_BODY INLINE
#endif
// For what would otherwise take its arguments through private memory, where a GPU's every store is costly.
#define INLINE_ON_GPU KERNEL_BODY
// Whether a GPU's paths wait in pools: see integrator/pool_driver.cl. The host decides where that pays.
#ifndef POOLS_PATHS
#define POOLS_PATHS 0
#endif
#if ON_CPU && (defined(__x86_64__) || defined(__aarch64__))
#define PREFETCH(address) __builtin_prefetch((const void*)(size_t)(address))
#else
#define PREFETCH(address) ((void)(address))
#endif
#define CONSTANT_TABLE static __constant
#define UNROLL _Pragma("unroll")
#define PASTE(name, lanes) name##lanes
#define WITH_LANES(name, lanes) PASTE(name, lanes)

// A compiler that fused what it liked would round each program in its own way. FUSES is 0 only on a CPU that
// has no such instruction.
#pragma OPENCL FP_CONTRACT OFF
// Its arguments are all `real`, all float or all float4.
#if ON_NVIDIA && !EXACT
// NVIDIA's own fma() keeps denormals, so negating an argument of it would take an instruction.
INLINE __attribute__((overloadable)) float mul_add(float a, float b, float c) {
    float result;
    __asm__("fma.rn.ftz.f32 %0, %1, %2, %3;" : "=f"(result) : "f"(a), "f"(b), "f"(c));
    return result;
}

INLINE __attribute__((overloadable)) float4 mul_add(float4 a, float4 b, float4 c) {
    return (float4)(mul_add(a.x, b.x, c.x), mul_add(a.y, b.y, c.y), mul_add(a.z, b.z, c.z),
                    mul_add(a.w, b.w, c.w));
}
#elif FUSES
#define mul_add fma
#else
#define mul_add(a, b, c) ((a) * (b) + (c))
#endif

// Exact builds make the same box tests everywhere, since a hit at the edge of its box can depend on them.
#define COMPACT_NODES (EXACT || !ON_CPU)

// A function that is ANY_WIDTH is written for `real`, and has a second form for plain floats.
#if LANES == 1
#define LANE_TYPE(name) name
#define ANY(lanes) (lanes)
#define ANY_WIDTH INLINE
#else
#define ANY_WIDTH INLINE __attribute__((overloadable))
#define FIRST_LANE(lanes) (lanes).s0
#define LANE_TYPE(name) WITH_LANES(name, LANES)
// PoCL's any() tests the lanes one by one.
#if defined(__clang_major__) && __clang_major__ >= 14
#define ANY(lanes) (__builtin_reduce_or((mask)(lanes)) < 0)
#else
#define ANY(lanes) any(lanes)
#endif
#endif

typedef LANE_TYPE(float) real;
typedef LANE_TYPE(int) integer;
typedef LANE_TYPE(uint) bits;
typedef integer mask;

#define REAL(value) ((real)(value))
#define INTEGER(value) ((integer)(value))
#define BITS(value) ((bits)(value))
#define to_real LANE_TYPE(convert_float)
#define to_integer LANE_TYPE(convert_int)
#define as_real LANE_TYPE(as_float)
#define as_integer LANE_TYPE(as_int)
#define as_bits LANE_TYPE(as_uint)

typedef struct {
    real x, y, z, w;
} real4;

/// Each lane's row of a table. Whole rows are loaded and transposed, which beats a CPU's gather instruction.
INLINE real4 gather(__global const float4* table, integer index) {
#define FOUR_ROWS(four) (float16)(table[(four).x], table[(four).y], table[(four).z], table[(four).w])
#if LANES == 1
    const float4 row = table[index];
#define COLUMN(picks, name) row.name
#elif LANES == 4
    const float16 first = FOUR_ROWS(index);
#define COLUMN(picks, name) first.picks
#elif LANES == 8
    const float16 first = FOUR_ROWS(index.lo), second = FOUR_ROWS(index.hi);
#define COLUMN(picks, name) (real)(first.picks, second.picks)
#else
    const float16 first = FOUR_ROWS(index.s0123), second = FOUR_ROWS(index.s4567);
    const float16 third = FOUR_ROWS(index.s89ab), fourth = FOUR_ROWS(index.scdef);
#define COLUMN(picks, name) (real)(first.picks, second.picks, third.picks, fourth.picks)
#endif
    const real4 rows = {COLUMN(s048c, x), COLUMN(s159d, y), COLUMN(s26ae, z), COLUMN(s37bf, w)};
    return rows;
}

// What is done for one ray at a time uses rows as its vectors, whatever the number of lanes.
#define FLOAT4(value) ((float4)(value))
#define make_float4(x, y, z, w) ((float4)(x, y, z, w))

// Distances are compared as integers, which is quicker. Negative ones come out in the wrong order, but all of
// them lie below zero.

INLINE float4 sooner(float4 a, float4 b) {
    return as_float4(min(as_int4(a), as_int4(b)));
}

INLINE float4 later(float4 a, float4 b) {
    return as_float4(max(as_int4(a), as_int4(b)));
}

/// Allows a few units in the last place for rounding.
INLINE float4 entry_or(float4 enter, float4 leave, float missed) {
    return as_int4(enter) - 8 <= as_int4(leave) ? enter : FLOAT4(missed);
}

#if !COMPACT_NODES
// A quad holds one value for each of a node's four children, or of a leaf's four triangles.
typedef float4 quad;
typedef int4 quad_ints;
#define QUAD(value) ((quad)(value))
#define as_quad as_float4
#define as_quad_ints as_int4
#define quad_at(row) (*(row))
#define quad_ints_at(four) (*(__global const int4*)(four))
#define store_quad(values, place) vstore4(values, 0, place)

/// The top bit of each.
INLINE int bits_set(int4 values) {
#if defined(__SSE__)
    return __builtin_ia32_movmskps(as_float4(values));
#else
    const int4 each = (values >> 31) & (int4)(1, 2, 4, 8);
    return each.x | each.y | each.z | each.w;
#endif
}

/// The greatest first, by a sorting network.
INLINE int4 in_order(int4 keys) {
    keys = (int4)(max(keys, keys.yxwz).x, min(keys, keys.yxwz).y, max(keys, keys.yxwz).z,
                  min(keys, keys.yxwz).w);
    keys = (int4)(max(keys, keys.zwxy).xy, min(keys, keys.zwxy).zw);
    return (int4)(max(keys, keys.xzyw).xy, min(keys, keys.xzyw).zw);
}

/// By the two low bits of each key.
INLINE int4 picked_by(int4 values, int4 keys) {
#if defined(__AVX__)
    return as_int4(__builtin_ia32_vpermilvarps(as_float4(values), keys));
#else
    return shuffle(values, as_uint4(keys));
#endif
}
#endif
