// Where a program keeps its values, and how a node reads them.

typedef struct {
    float4* all;
    int in_scratch;  // how many of the first ones lie there instead
#if POOLS_PATHS
    Scratch scratch;
#endif
} RegisterFile;

INLINE void set_register(RegisterFile file, int number, float4 value) {
#if POOLS_PATHS
    if (number < file.in_scratch) {
        file.scratch.words[3 * number] = as_uint(value.x);
        file.scratch.words[3 * number + 1] = as_uint(value.y);
        file.scratch.words[3 * number + 2] = as_uint(value.z);
        return;
    }
#endif
    file.all[number] = value;
}

INLINE float4 operand(__global const float4* row, RegisterFile file) {
    float4 value = *row;
    const int number = (int)value.w;
#if POOLS_PATHS
    if ((uint)number < (uint)file.in_scratch)
        value =
            make_xyz(as_float(file.scratch.words[3 * number]), as_float(file.scratch.words[3 * number + 1]),
                     as_float(file.scratch.words[3 * number + 2]));
#endif
    if (number >= file.in_scratch) value = file.all[number];
    return value;
}
