// Every parameter and texture of a material, declared once. The host's MeshMaterial, the kernels'
// record, the options of a .scn `mesh` line, checkpoint digests and setting by name all come from these
// lists. Add to their ends: checkpoints depend on the order.
#ifndef EQUILUX_PARAMETERS_H
#define EQUILUX_PARAMETERS_H

// clang-format off

/// X(kind, name, default, least, most, meaning). The kinds are Colour, Number, Switch, Mode and Program.
#define MATERIAL_PARAMETERS(X) \
    X(Colour, colour,                      0.7,  0,     1,    "the colour") \
    X(Colour, emission,                    0,    0,     1e15, "the emission") \
    X(Number, metallic,                    0,    0,     1,    "the metalness") \
    X(Number, roughness,                   0.5,  0,     1,    "the roughness") \
    X(Number, specular,                    1,    0,     1,    "the specular weight") \
    X(Number, transmission,                0,    0,     1,    "the transmission") \
    X(Number, index,                       1.5,  1e-15, 1e15, "the index") \
    X(Switch, solid,                       1,    0,     1,    "whether glass is solid, and not a thin sheet") \
    X(Mode,   alpha_mode,                  0,    0,     2,    "the alpha mode") \
    X(Number, opacity,                     1,    0,     1,    "the opacity") \
    X(Number, alpha_cutoff,                0.5,  0,     2,    "the opacity below which a mask is open") \
    X(Number, normal_scale,                1,    -1e15, 1e15, "the strength of the normal map") \
    X(Switch, double_sided,                1,    0,     1,    "whether the back is seen and glows") \
    X(Switch, camera_visible,              1,    0,     1,    "whether the camera sees it") \
    X(Switch, shadow_catcher,              0,    0,     1,    "whether it only catches shadows") \
    X(Switch, unlit,                       0,    0,     1,    "whether it shows its colour without lighting") \
    X(Colour, attenuation_colour,          1,    0,     1,    "the colour left at the attenuation distance") \
    X(Number, attenuation_distance,        1e15, 1e-15, 1e15, "the attenuation distance") \
    X(Number, height_scale,                1,    -1e15, 1e15, "the strength of the height map") \
    X(Colour, specular_colour,             1,    0,     1e15, "the specular colour") \
    X(Number, clearcoat,                   0,    0,     1,    "the weight of the clear coat") \
    X(Number, clearcoat_roughness,         0,    0,     1,    "the roughness of the clear coat") \
    X(Number, clearcoat_normal_scale,      1,    -1e15, 1e15, "the strength of the clear coat's normal map") \
    X(Colour, sheen_colour,                0,    0,     1,    "the colour of the sheen") \
    X(Number, sheen_roughness,             0,    0,     1,    "the roughness of the sheen") \
    X(Number, anisotropy,                  0,    0,     1,    "the anisotropy") \
    X(Number, anisotropy_rotation,         0,    -1e15, 1e15, "the anisotropy's rotation in degrees") \
    X(Number, iridescence,                 0,    0,     1,    "the iridescence") \
    X(Number, iridescence_index,           1.3,  1,     1e3,  "the index of the thin film") \
    X(Number, iridescence_thickness,       400,  0,     1e6,  "the film's thickness in nanometres") \
    X(Number, iridescence_least_thickness, 100,  0,     1e6,  "the film's thickness where its map is black") \
    X(Number, dispersion,                  0,    0,     1e3,  "the dispersion, 20 over the Abbe number") \
    X(Number, diffuse_transmission,        0,    0,     1,    "the diffuse transmission") \
    X(Colour, diffuse_transmission_colour, 1,    0,     1,    "the colour of the diffuse transmission") \
    X(Switch, casts_shadow,                1,    0,     1,    "whether it casts a shadow") \
    X(Switch, diffuse_visible,             1,    0,     1,    "whether diffuse bounces see it") \
    X(Switch, glossy_visible,              1,    0,     1,    "whether reflections see it") \
    X(Switch, transmission_visible,        1,    0,     1,    "whether it is seen through glass") \
    X(Program, kind,                       0,    0,     6,    "the kind of material") \
    X(Number, subsurface,                  0,    0,     1,    "the share of the diffuse light that scatters under the surface") \
    X(Colour, subsurface_radius,           0.05, 0,     1e15, "how far each colour spreads under the surface") \
    X(Number, subsurface_anisotropy,       0,    0,     0.9,  "how much light under the surface scatters forwards") \
    X(Number, medium,                      0,    0,     1e15, "the density of the medium inside") \
    X(Colour, medium_scattering,           1,    0,     1e15, "the medium's scattering at a density of 1") \
    X(Colour, medium_absorption,           0,    0,     1e15, "the medium's absorption at a density of 1") \
    X(Colour, medium_emission,             0,    0,     1e15, "the medium's emission at a density of 1") \
    X(Number, medium_anisotropy,           0,    -1,    1,    "how much the medium scatters forwards") \
    X(Switch, scatter_visible,             1,    0,     1,    "whether the rays that a medium scatters see it") \
    X(Switch, holdout,                     0,    0,     1,    "whether the camera sees a hole in the picture instead")

/// X(name, NAME, channels). Srgb and Linear are three channels, and only Srgb is encoded. A map multiplies the
/// parameter of its name, unless a comment says otherwise.
#define MATERIAL_MAPS(X) \
    X(colour,                      COLOUR,                      Srgb) \
    X(emission,                    EMISSION,                    Srgb) \
    X(transmission,                TRANSMISSION,                Red) \
    X(roughness,                   ROUGHNESS,                   Green) \
    X(metallic,                    METALLIC,                    Blue) \
    X(opacity,                     OPACITY,                     Alpha) \
    X(normal,                      NORMAL,                      Linear) /* tangent space, green upwards */ \
    X(specular,                    SPECULAR,                    Alpha) \
    X(height,                      HEIGHT,                      Red)    /* bumps; white is high */ \
    X(glossiness,                  GLOSSINESS,                  Alpha)  /* multiplies 1 - roughness */ \
    X(specular_colour,             SPECULAR_COLOUR,             Srgb) \
    X(clearcoat,                   CLEARCOAT,                   Red) \
    X(clearcoat_roughness,         CLEARCOAT_ROUGHNESS,         Green) \
    X(clearcoat_normal,            CLEARCOAT_NORMAL,            Linear) \
    X(sheen_colour,                SHEEN_COLOUR,                Srgb) \
    X(sheen_roughness,             SHEEN_ROUGHNESS,             Alpha) \
    X(anisotropy,                  ANISOTROPY,                  Linear) /* a direction, and a weight in blue */ \
    X(iridescence,                 IRIDESCENCE,                 Red) \
    X(iridescence_thickness,       IRIDESCENCE_THICKNESS,       Green)  /* from the least thickness upwards */ \
    X(diffuse_transmission,        DIFFUSE_TRANSMISSION,        Alpha) \
    X(diffuse_transmission_colour, DIFFUSE_TRANSMISSION_COLOUR, Srgb)

// clang-format on

#endif
