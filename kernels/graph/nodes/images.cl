// The nodes that look an image up. Their table is a Texture, into which the host puts the interpolation and
// the extension.

#define IMAGE_FILTERS SAMPLED_LINEAR, SAMPLED_CLOSEST, SAMPLED_CUBIC, SAMPLED_SMART
#define IMAGE_EXTENSIONS BEYOND_REPEAT, BEYOND_EXTEND, BEYOND_CLIP, BEYOND_MIRROR
#define IMAGE_ENCODINGS ENCODED_SRGB, ENCODED_LINEAR
#define IMAGE_PROJECTIONS ONTO_FLAT, ONTO_BOX, ONTO_SPHERE, ONTO_TUBE
#define PANORAMA_PROJECTIONS PANORAMA_EQUIRECTANGULAR, PANORAMA_MIRROR_BALL
enum { IMAGE_FILTERS };
enum { IMAGE_EXTENSIONS };
enum { IMAGE_ENCODINGS };
enum { IMAGE_PROJECTIONS };
enum { PANORAMA_PROJECTIONS };

// clang-format off
#define Image_SOCKETS(MODE, IN, OUT) \
    MODE(interpolation, SAMPLED_LINEAR, IMAGE_FILTERS) MODE(extension, BEYOND_REPEAT, IMAGE_EXTENSIONS) \
    MODE(colour_space, ENCODED_SRGB, IMAGE_ENCODINGS) MODE(projection, ONTO_FLAT, IMAGE_PROJECTIONS) \
    IN(Number, projection_blend, 0) IN(Uv, vector, 0) OUT(Colour, colour) OUT(Number, alpha)
#define Environment_SOCKETS(MODE, IN, OUT) \
    MODE(interpolation, SAMPLED_LINEAR, IMAGE_FILTERS) MODE(extension, BEYOND_REPEAT, IMAGE_EXTENSIONS) \
    MODE(colour_space, ENCODED_SRGB, IMAGE_ENCODINGS) MODE(projection, PANORAMA_EQUIRECTANGULAR, PANORAMA_PROJECTIONS) \
    IN(Position, vector, 0) OUT(Colour, colour) OUT(Number, alpha)
// clang-format on

/// In a graph, v runs upwards. As in Cycles, an image is filtered before it is decoded, unless it has tiles,
/// which may be floats.
OUT_OF_LINE float4 image_at(const GraphPoint* point, __global const float4* table, int encoding, float u,
                            float v) {
    __global const Texture* texture = (__global const Texture*)table;
    const bool is_encoded = encoding == ENCODED_SRGB,
               decodes_after = is_encoded && texture->sampling >> FORMAT_SHIFT < TEXELS_FLOATS;
    // A border between two texels belongs to the upper one.
    const float down = 1.0f - v - (texture->sampling & SAMPLING_NEAREST ? 0x1p-20f : 0.0f);
    const float4 colour = filtered(point->texels, texture, u, down, is_encoded && !decodes_after);
    return decodes_after
               ? make_float4(decoded_srgb(colour.x), decoded_srgb(colour.y), decoded_srgb(colour.z), colour.w)
               : colour;
}

/// How much each axis's view of the image counts on a box. With a blend, two or three of them overlap.
INLINE float4 box_weights(float4 normal, float blend) {
    float4 part = make_float4(fabs(normal.x), fabs(normal.y), fabs(normal.z), 0.0f);
    part = part * quotient(1.0f, part.x + part.y + part.z);
    const float most = greater(part.x, greater(part.y, part.z)),
                least = lesser(part.x, lesser(part.y, part.z));
    const float middle = 1.0f - most - least, limit = 0.5f + 0.5f * blend;
    if (blend > 0.0f && most <= limit * (most + middle) && least >= (1.0f - limit) * (most + middle))
        return (part * (2.0f - limit) + (limit - 1.0f)) * fast_div(1.0f, blend);
    const float lead =
        blend > 0.0f ? saturated(fast_div(quotient(most, most + middle) - (1.0f - limit), blend)) : 1.0f;
    const int first = part.x == most ? 0 : part.y == most ? 1 : 2;
    const int last = part.z == least && first != 2 ? 2 : part.y == least && first != 1 ? 1 : 0;
    return make_float4(first == 0  ? lead
                       : last == 0 ? 0.0f
                                   : 1.0f - lead,
                       first == 1  ? lead
                       : last == 1 ? 0.0f
                                   : 1.0f - lead,
                       first == 2  ? lead
                       : last == 2 ? 0.0f
                                   : 1.0f - lead,
                       0.0f);
}

DECLARE_NODE(Image)
INLINE void run_image(ImageNode in, ImageOutputs* out) {
    float4 place = in.vector;
    if (in.projection == ONTO_BOX) {
        const float4 normal = into_object(in.point, in.point->normal, AS_NORMAL);
        const float4 weights = box_weights(normal, in.projection_blend);
#pragma unroll 1
        for (int axis = 0; axis < 3; ++axis) {
            const float weight = axis == 0 ? weights.x : axis == 1 ? weights.y : weights.z;
            if (!(weight > 0.0f)) continue;
            const bool flips = axis == 0 ? normal.x < 0.0f : (axis == 1 ? normal.y : normal.z) > 0.0f;
            const float u = axis == 1 ? place.x : place.y, v = axis == 2 ? place.x : place.z;
            out->colour =
                out->colour + image_at(in.point, in.table, in.colour_space, flips ? 1.0f - u : u, v) * weight;
        }
    } else {
        if (in.projection != ONTO_FLAT) {
            const float4 centred = place * 2.0f + -1.0f;
            place.x = 0.5f - atan2_turns(centred.x, centred.y);
            place.y = in.projection == ONTO_TUBE ? place.z : latitude_of(centred);
            if (in.projection == ONTO_TUBE && centred.x == 0.0f && centred.y == 0.0f) place = FLOAT4(0.0f);
        }
        out->colour = image_at(in.point, in.table, in.colour_space, place.x, place.y);
    }
    out->alpha = out->colour.w;
}

DECLARE_NODE(Environment)
INLINE void run_environment(EnvironmentNode in, EnvironmentOutputs* out) {
    const float4 direction = unit_or_zero(in.vector);
    // The poles of a panorama are straight up and down, along whichever axis that is.
    const float4 upright =
        in.point->is_z_up ? direction : make_float4(-direction.z, -direction.x, direction.y, 0.0f);
    float u = 0.5f - atan2_turns(upright.y, upright.x), v = latitude_of(upright);
    if (in.projection == PANORAMA_MIRROR_BALL) {
        const float scale = quotient(0.5f, safe_sqrt(2.0f - 2.0f * upright.y));
        u = 0.5f + upright.x * scale;
        v = 0.5f + upright.z * scale;
    }
    out->colour = image_at(in.point, in.table, in.colour_space, u, v);
    out->alpha = out->colour.w;
}

#define IMAGE_NODES(NODE) NODE(image, Image) NODE(environment, Environment)
