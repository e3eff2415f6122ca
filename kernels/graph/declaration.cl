// How a node is declared. One macro lists its modes, inputs and outputs, and from that come its structs here,
// its case in machine.cl, and the NodeType by which the host knows it:
//
//     #define FADE_CURVES FADE_LINEAR, FADE_SMOOTH
//     enum { FADE_CURVES };
//     #define Fade_SOCKETS(MODE, IN, OUT) MODE(curve, FADE_SMOOTH, FADE_CURVES) MODE(use_clamp, OFF, SWITCH)
//                                         IN(Colour, colour, 1) IN(Number, fac, 0.5) OUT(Colour,
//                                         colour)
//     DECLARE_NODE(Fade)
//     INLINE void run_fade(FadeNode in, FadeOutputs* out) { ... }
//
// A default that is not a grey is THREE(x, y, z): OpenCL C has no macros with a varying number of arguments.
// A mode's words are its constants from the first underscore on, in lower case. A family of nodes ends with
// a list of them, which machine.cl includes in FOR_EACH_NODE.

#define SWITCH SWITCH_FALSE, SWITCH_TRUE
enum { SWITCH };
#define OFF SWITCH_FALSE
#define ON SWITCH_TRUE

// The kinds of socket. The w of a vector or a colour means nothing.
typedef float NumberSocket;
typedef float4 VectorSocket;
typedef float4 ColourSocket;
// A vector input of one of these kinds reads the point, unless it is given a link or a value.
typedef float4 GeneratedSocket;
typedef float4 UvSocket;
typedef float4 PositionSocket;
typedef float4 NormalSocket;
typedef float4 TangentSocket;
typedef float4 IncomingSocket;
/// How much a closure counts for, which the mixes above it decide. A node that has one gives a shader.
typedef float WeightSocket;

INLINE float4 operand(__global const float4* row, const float4* registers) {
    const float4 constant_value = *row;
    return constant_value.w < 0.0f ? constant_value : registers[(int)constant_value.w];
}

#define MODE_MEMBER(name, usual, words) int name;
#define INPUT_MEMBER(Kind, name, usual) Kind##Socket name;
#define WANT_MEMBER(Kind, name) bool wants_##name;
#define OUTPUT_MEMBER(Kind, name) Kind##Socket name;
#define NO_INPUT(first, second, third)
#define NO_OUTPUT(Kind, name)

/// A node may leave alone an output that it does not `want`, which is then zero.
#define DECLARE_NODE(Name)                                        \
    typedef struct {                                              \
        GraphPoint* point; /* only for a node that is not pure */ \
        Closures* closures;                                       \
        Instruction instruction;                                  \
        __global const float4* inputs;                            \
        const float4* registers;                                  \
        __global const float4* table;                             \
        int table_rows;                                           \
        Name##_SOCKETS(MODE_MEMBER, INPUT_MEMBER, WANT_MEMBER)    \
    } Name##Node;                                                 \
    typedef struct {                                              \
        bool unused; /* C has no empty structs */                 \
        Name##_SOCKETS(NO_INPUT, NO_INPUT, OUTPUT_MEMBER)         \
    } Name##Outputs;
