// Every render pass, declared once. The film's channels, --passes, the EXR's layers and the library's arrays
// all come from these lists.
#ifndef EQUILUX_PASSES_H
#define EQUILUX_PASSES_H

// clang-format off

/// The passes that devices sum with the colour: X(name, NAME, a letter for each channel, its scale). Their values
/// come from integrator/film.cl. A film holds a beginning of this list, so add only to its end.
/// The INTERNAL ones serve the shadow catcher and lamps that take light away, and cannot be asked for.
#define FILM_PASSES(X, INTERNAL) \
    X(albedo,               ALBEDO,        "RGB", Fraction) \
    X(normal,               NORMAL,        "XYZ", Signed) \
    INTERNAL(caught_light,  CAUGHT_LIGHT,  "RGB", Light) \
    INTERNAL(unshadowed,    UNSHADOWED,    "RGB", Light) \
    INTERNAL(backdrop,      BACKDROP,      "RGB", Light) \
    INTERNAL(clear_catcher, CLEAR_CATCHER, "A",   Fraction) \
    X(emitted,              EMITTED,       "RGB", Light) \
    X(direct,               DIRECT,        "RGB", Light) \
    INTERNAL(subtracted,    SUBTRACTED,    "RGB", Light)

/// The film's channels go on with these, from integrator/lobe_passes.cl. LIGHT(name, NAME, COLOUR) is the light
/// of one kind of lobe, which the host divides by the pass of that kind's colour.
#define LOBE_PASSES(X, LIGHT) \
    X(emission,                  EMISSION,              "RGB", Light) \
    X(environment,               ENVIRONMENT,           "RGB", Light) \
    X(diffuse_colour,            DIFFUSE_COLOUR,        "RGB", Ratio) \
    X(glossy_colour,             GLOSSY_COLOUR,         "RGB", Ratio) \
    X(transmission_colour,       TRANSMISSION_COLOUR,   "RGB", Ratio) \
    LIGHT(diffuse_direct,        DIFFUSE_DIRECT,        DIFFUSE_COLOUR) \
    LIGHT(diffuse_indirect,      DIFFUSE_INDIRECT,      DIFFUSE_COLOUR) \
    LIGHT(glossy_direct,         GLOSSY_DIRECT,         GLOSSY_COLOUR) \
    LIGHT(glossy_indirect,       GLOSSY_INDIRECT,       GLOSSY_COLOUR) \
    LIGHT(transmission_direct,   TRANSMISSION_DIRECT,   TRANSMISSION_COLOUR) \
    LIGHT(transmission_indirect, TRANSMISSION_INDIRECT, TRANSMISSION_COLOUR) \
    X(volume_direct,             VOLUME_DIRECT,         "RGB", Light) \
    X(volume_indirect,           VOLUME_INDIRECT,       "RGB", Light)

/// The passes that the host works out when a picture is finished: X(name, a letter for each channel, the last film
/// pass that it needs, or NONE). Each is made by the function NAME_pass in engine/outputs/passes.cpp.
#define DERIVED_PASSES(X) \
    X(indirect, "RGB",  DIRECT) \
    X(samples,  "Y",    NONE) \
    X(noisy,    "RGBA", NONE) \
    X(catcher,  "RGB",  NONE)

/// The passes that the host traces. They need no film, so they are made while it fills. POINT(name, letters, whether
/// it needs SurfaceNames) is what the function NAME_at in the same file makes of the point that a pixel sees,
/// MEAN(name) is what the function NAME_in makes of the whole pixel, and MATTE(name, layer) is a Cryptomatte.
#define TRACED_PASSES(POINT, MEAN, MATTE) \
    POINT(depth,    "Z",   false) \
    POINT(position, "XYZ", false) \
    POINT(uv,       "UV",  true) \
    POINT(flow,     "XY",  true) \
    POINT(backflow, "XY",  true) \
    POINT(index,    "Y",   true) \
    POINT(material_index, "Y", true) \
    MEAN(mist) \
    MEAN(ao) \
    MATTE(object,   "CryptoObject") \
    MATTE(material, "CryptoMaterial")

// clang-format on

#ifndef __OPENCL_VERSION__
namespace equilux::kernel {
#endif

#define NUMBER_CHANNELS(name, NAME, letters, scale) \
    NAME##_CHANNEL, NAME##_LAST_CHANNEL = NAME##_CHANNEL + sizeof(letters) - 2,

#define NUMBER_LIGHT_CHANNELS(name, NAME, COLOUR) NUMBER_CHANNELS(name, NAME, "RGB", Light)

enum {
    NONE_LAST_CHANNEL = 2,
    COLOUR_CHANNELS = 3,
    ALPHA_CHANNEL = 3,
    FILM_PASSES(NUMBER_CHANNELS, NUMBER_CHANNELS) LOBE_PASSES(NUMBER_CHANNELS, NUMBER_LIGHT_CHANNELS)
        ALL_CHANNELS,
    DENOISER_CHANNELS = NORMAL_LAST_CHANNEL + 1,  // a film has at least these, if it has any pass
    CATCHER_CHANNELS = CLEAR_CATCHER_LAST_CHANNEL + 1,
};

#ifndef __OPENCL_VERSION__
}  // namespace equilux::kernel
#endif

#endif
