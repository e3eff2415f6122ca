// The arithmetic that differs by hardware. Fast math is never switched on, since it lets results depend on
// the work-group size; the kernels ask for these approximations by name.

#if ON_CPU
#define lesser(a, b) ((a) < (b) ? (a) : (b))
#define greater(a, b) ((a) > (b) ? (a) : (b))
#define root_of sqrt
#define inverse_root(value) (1.0f / sqrt(value))
#define ratio(above, below) ((above) / (below))
#else
#define lesser fmin
#define greater fmax
#define ratio(above, below) ((above) * inverse_of(below))
#endif

#if ON_NVIDIA
// NVIDIA's native_ functions spend up to five more instructions on denormals, even when told to flush them.
#define ONE_INSTRUCTION(name, instruction)                                      \
    INLINE float name(float value) {                                            \
        float result;                                                           \
        asm(instruction ".approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(value)); \
        return result;                                                          \
    }
ONE_INSTRUCTION(root_of, "sqrt")
ONE_INSTRUCTION(inverse_root, "rsqrt")
ONE_INSTRUCTION(inverse_of, "rcp")
ONE_INSTRUCTION(two_to_the, "ex2")
ONE_INSTRUCTION(log_two, "lg2")
#else
#define two_to_the native_exp2
#define log_two native_log2
#if !ON_CPU
#define root_of native_sqrt
#define inverse_root native_rsqrt
#define inverse_of native_recip
#endif
#endif

/// BYTE_BIAS plus each of four bytes: a byte set into a float's mantissa needs no conversion.
INLINE Row biased_bytes(float four) {
    const uint bias = as_uint((float)BYTE_BIAS);
#if ON_NVIDIA
#define PLACE(part, picks) asm("prmt.b32 %0, %1, %2, " picks ";" : "=r"(part) : "r"(as_uint(four)), "r"(bias))
    uint x, y, z, w;
    PLACE(x, "0x7604");
    PLACE(y, "0x7614");
    PLACE(z, "0x7624");
    PLACE(w, "0x7634");
    return as_float4((uint4)(x, y, z, w));
#else
    return as_float4(convert_uint4(as_uchar4(four)) << 8 | bias);
#endif
}
