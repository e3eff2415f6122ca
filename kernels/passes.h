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

/// The passes that the host works out when a picture is finished: X(name, a letter for each channel, the last film
/// pass that it needs, or NONE). Each is made by the function NAME_pass in engine/outputs/passes.cpp.
#define DERIVED_PASSES(X) \
    X(indirect, "RGB", DIRECT) \
    X(samples,  "Y",   NONE)

/// The passes that the host traces. They need no film, so they are made while it fills. POINT(name, letters, whether
/// it needs SurfaceNames) is what the function NAME_at in the same file makes of the point that a pixel sees, and
/// MATTE(name, layer) is a Cryptomatte.
#define TRACED_PASSES(POINT, MATTE) \
    POINT(depth,    "Z",   false) \
    POINT(position, "XYZ", false) \
    POINT(uv,       "UV",  true) \
    POINT(flow,     "XY",  true) \
    POINT(index,    "Y",   true) \
    MATTE(object,   "CryptoObject") \
    MATTE(material, "CryptoMaterial")

// clang-format on

#ifndef __OPENCL_VERSION__
namespace equilux::kernel {
#endif

#define NUMBER_CHANNELS(name, NAME, letters, scale) \
    NAME##_CHANNEL, NAME##_LAST_CHANNEL = NAME##_CHANNEL + sizeof(letters) - 2,

enum {
    NONE_LAST_CHANNEL = 2,
    COLOUR_CHANNELS = 3,
    ALPHA_CHANNEL = 3,
    FILM_PASSES(NUMBER_CHANNELS, NUMBER_CHANNELS) ALL_CHANNELS,
    DENOISER_CHANNELS = NORMAL_LAST_CHANNEL + 1,  // a film has at least these, if it has any pass
    CATCHER_CHANNELS = CLEAR_CATCHER_LAST_CHANNEL + 1,
};

#ifndef __OPENCL_VERSION__
}  // namespace equilux::kernel
#endif

#endif
