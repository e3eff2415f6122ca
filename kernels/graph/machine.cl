// The machine that runs a graph's program, for one point at a time. layout.h describes a program.

// clang-format off
#define PURE_NODES(NODE)                                                                            \
    CONVERSION_NODES(NODE) MATH_NODES(NODE) VECTOR_NODES(NODE) COLOUR_NODES(NODE) CURVE_NODES(NODE) \
    SPECTRUM_NODES(NODE) IES_NODES(NODE) HASH_NODES(NODE) NOISE_NODES(NODE) VORONOI_NODES(NODE)     \
    GABOR_NODES(NODE) PATTERN_NODES(NODE)
// clang-format on
#define POINT_NODES(NODE)  \
    FRAME_NODES(NODE)      \
    COORDINATE_NODES(NODE) \
    VIEW_NODES(NODE)       \
    NORMAL_NODES(NODE) IMAGE_NODES(NODE) SURVEY_NODES(NODE) STRAND_NODES(NODE) NODE(grid, Grid)
#define FOR_EACH_NODE(NODE) \
    PURE_NODES(NODE) POINT_NODES(NODE) SHADER_NODES(NODE) HAIR_NODES(NODE) VOLUME_NODES(NODE)

#define NUMBER_OPERATION(name, Name) OPERATION_##Name,
enum { BEFORE_FIRST_NODE = FIRST_NODE_OPERATION - 1, FOR_EACH_NODE(NUMBER_OPERATION) };

INLINE uint output_register(uint4 targets, int output) {
    const uint word = output < 4 ? targets.x : output < 8 ? targets.y : output < 12 ? targets.z : targets.w;
    return word >> (8 * (output & 3)) & 255u;
}

#define READ_Number(row) (row).x
#define READ_Weight(row) (row).x
#define READ_Vector(row) (row)
#define READ_Colour(row) (row)
#define READ_Generated(row) (row)
#define READ_Uv(row) (row)
#define READ_Position(row) (row)
#define READ_Normal(row) (row)
#define READ_Tangent(row) (row)
#define READ_Incoming(row) (row)
#define WRITE_Number(value) FLOAT4(value)
#define WRITE_Vector(value) (value)
#define WRITE_Colour(value) (value)

#define LOAD_MODE(name, usual, words) in.name = (int)(row++)->x;
#define LOAD_INPUT(Kind, name, usual) in.name = READ_##Kind(operand(row++, registers));
#define LOAD_WANT(Kind, name) in.wants_##name = output_register(targets, output++) != NO_REGISTER;
#define STORE_OUTPUT(Kind, name)                                                               \
    if (in.wants_##name) registers[output_register(targets, output)] = WRITE_##Kind(out.name); \
    ++output;

#define IS_SURVEY(operation) (operation == OPERATION_AmbientOcclusion || operation == OPERATION_Bevel)
#define RUN_NODE(name, Name)                                               \
    case OPERATION_##Name: {                                               \
        Name##Node in = {point, closures, instruction, row, registers};    \
        Name##Outputs out = {0};                                           \
        Name##_SOCKETS(LOAD_MODE, LOAD_INPUT, NO_OUTPUT);                  \
        targets = *(__global const uint4*)row;                             \
        Name##_SOCKETS(NO_INPUT, NO_INPUT, LOAD_WANT);                     \
        in.table = row + 1;                                                \
        in.table_rows = (int)(program - in.table);                         \
        run_##name(in, &out);                                              \
        stopped = IS_SURVEY(OPERATION_##Name) && is_asked(&point->survey); \
        if (stopped) break;                                                \
        output = 0;                                                        \
        Name##_SOCKETS(NO_INPUT, NO_INPUT, STORE_OUTPUT) break;            \
    }

// The lanes of a warp run different programs. They wait for each other at the costly nodes that most programs
// have, and run those together.
enum { TURN_AT_ONCE, TURN_OF_NOISE, TURN_OF_PRINCIPLED, TURN_STOPPED };

INLINE int turn_of(uint operation) {
    return operation == OPERATION_Principled ? TURN_OF_PRINCIPLED
           : operation == OPERATION_Noise    ? TURN_OF_NOISE
                                             : TURN_AT_ONCE;
}

/// Runs from an instruction to the program's end, or to a node that needs rays. Returns where it stopped.
OUT_OF_LINE __global const float4* run_program(__global const float4* program, GraphPoint* point,
                                               float4* registers, Closures* closures) {
    const uint warp = whole_warp();
    bool stopped = false;
    for (;;) {
        __global const float4* const start = program;
        __global const float4* row = start + 1;
        const uint4 head = *(__global const uint4*)start;
        const Instruction instruction = {head.x, head.y, as_float(head.z), as_float(head.w)};
        const uint operation = instruction.operation & 255u;
        const int turn = stopped ? TURN_STOPPED : turn_of(operation), now = least_among(warp, turn);
        if (now == TURN_STOPPED) return start;
        if (turn != now) continue;
        uint4 targets;
        int output = 0;
        program += instruction.operation >> 8;
        switch (operation) {
            case OPERATION_SKIP:
                if (operand(row, registers).x > 0.0f) program = start + 2;
                break;
                FOR_EACH_NODE(RUN_NODE)
            default:
                stopped = true;
        }
        // Only NVIDIA's lanes wait to return together. That loop crashes Intel's compiler 1.0.12504.
        if (stopped && !ON_NVIDIA) return start;
        if (stopped) program = start;
    }
}

/// For a program that asks nothing, and gives only light or a vector.
OUT_OF_LINE float4 emission_of_program(__global const float4* program, GraphPoint* point,
                                       __global const float4* albedos) {
    float4 registers[GRAPH_REGISTERS];
    Closures closures;
    closures.albedos = albedos;
    closures.least_roughness = closures.least_reflection = 0.0f;
    closures.random = 0;
    closures.omitted_caustics = closures.is_blur_lossy = 0;
    if (HAS_SUBSURFACE) closures.may_go_beneath = 0;
    point->survey.state = SURVEY_REFUSED;
    run_program(begin_program(program, point, &closures), point, registers, &closures);
    return closures.emission;
}

/// For a volume's program. `random` chooses among its phase functions.
INLINE_ON_GPU MediumPoint medium_of_program(__global const float4* program, GraphPoint* point, uint random) {
    float4 registers[GRAPH_REGISTERS];
    const MediumPoint empty = {FLOAT4(0.0f)};
    Closures closures;
    closures.medium = empty;
    closures.emission = FLOAT4(0.0f);
    closures.random = random;
    point->survey.state = SURVEY_REFUSED;
    run_program(enter_program(program, point), point, registers, &closures);
    MediumPoint medium = closures.medium;
    medium.emission = lobe_colour(closures.emission);
    return medium;
}
