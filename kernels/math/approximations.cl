// A GPU's approximations. Fast math is never switched on, since it lets results depend on the work-group
// size, so the kernels ask for them by name. exact.cl has their counterparts for CPUs and for --exact.

#if !EXACT && !ON_CPU
#define lesser fmin
#define greater fmax
#define fast_div(above, below) ((above) * fast_recip(below))

#if ON_NVIDIA
// NVIDIA's native_ functions spend up to five more instructions on denormals, even when told to flush them.
#define ONE_INSTRUCTION(name, instruction)                                      \
    INLINE float name(float value) {                                            \
        float result;                                                           \
        asm(instruction ".approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(value)); \
        return result;                                                          \
    }
ONE_INSTRUCTION(fast_sqrt, "sqrt")
ONE_INSTRUCTION(fast_rsqrt, "rsqrt")
ONE_INSTRUCTION(fast_recip, "rcp")
ONE_INSTRUCTION(fast_exp2, "ex2")
ONE_INSTRUCTION(fast_log2, "lg2")
#else
#define fast_exp2 native_exp2
#define fast_log2 native_log2
#define fast_sqrt native_sqrt
#define fast_rsqrt native_rsqrt
#define fast_recip native_recip
#endif
#endif

/// BYTE_BIAS plus each of four bytes: a byte set into a float's mantissa needs no conversion.
INLINE float4 biased_bytes(uint four) {
    const uint bias = as_uint((float)BYTE_BIAS);
#if ON_NVIDIA
#define PLACE(part, picks) asm("prmt.b32 %0, %1, %2, " picks ";" : "=r"(part) : "r"(four), "r"(bias))
    uint x, y, z, w;
    PLACE(x, "0x7604");
    PLACE(y, "0x7614");
    PLACE(z, "0x7624");
    PLACE(w, "0x7634");
    return as_float4((uint4)(x, y, z, w));
#elif ON_CPU
    // PoCL would take the bytes apart one by one.
    return as_float4(((uint4)(four) >> (uint4)(0, 8, 16, 24) & 255u) << 8 | bias);
#else
    return as_float4(convert_uint4(as_uchar4(four)) << 8 | bias);
#endif
}
