// What the kernels are specialised on, so that a scene pays only for what it uses. Each line gives a member
// of the host's `Features`, and the name that the kernels know it by.
#ifndef EQUILUX_FEATURES_H
#define EQUILUX_FEATURES_H

// clang-format off
#define KERNEL_FEATURES(COUNT, FLAG)                                                                         \
    COUNT(walls, WALL_COUNT, 0)        /* the first spheres, so large that they need their own formula */    \
    COUNT(listed, LISTED_COUNT, 0)     /* the first spheres, walls included, which are tested one by one */  \
    COUNT(lone_light, LONE_LIGHT, -1)  /* the only sampled light, if there is just one and it is listed */   \
    COUNT(caustic_targets, CAUSTIC_TARGETS, 0)                                                               \
    COUNT(channels, CHANNELS, 3)       /* of the film: see passes.h */                                       \
                                                                                                             \
    FLAG(leaf_spheres, HAS_LEAF_SPHERES)  /* in the BVH */                                                   \
    FLAG(triangles, HAS_TRIANGLES)                                                                           \
    FLAG(sphere_records, HAS_SPHERE_RECORDS)    /* a sphere has a Material record */                         \
    FLAG(classic_records, HAS_CLASSIC_RECORDS)  /* a record is of a classic kind */                          \
    FLAG(instances, HAS_INSTANCES)                                                                           \
    FLAG(motion, HAS_MOTION)  /* of the camera or of instances, while the shutter is open */                 \
    FLAG(deformation, HAS_DEFORMATION)                                                                       \
    FLAG(curves, HAS_CURVES)  /* or points */                                                                \
    FLAG(culling, HAS_CULLING)  /* some rays pass some surfaces */                                           \
    FLAG(lobe_visibility, HAS_LOBE_VISIBILITY)  /* by the kind of lobe that sent them */                     \
    FLAG(shadowless, HAS_SHADOWLESS)  /* some surfaces cast no shadow */                                     \
    FLAG(catcher, HAS_CATCHER)                                                                               \
    FLAG(cutouts, HAS_CUTOUTS)                                                                               \
                                                                                                             \
    FLAG(mirrors, HAS_MIRRORS)                                                                               \
    FLAG(glass, HAS_GLASS)                                                                                   \
    FLAG(translucency, HAS_TRANSLUCENCY)                                                                     \
    FLAG(glossy, HAS_GLOSSY)                                                                                 \
    FLAG(media, HAS_MEDIA)  /* OCLToys' fog, and the fillings of classic materials */                        \
    FLAG(volumes, HAS_VOLUMES)                                                                               \
    FLAG(volume_graphs, HAS_VOLUME_GRAPHS)  /* that are run along rays */                                    \
    FLAG(volume_meshes, HAS_VOLUME_MESHES)  /* other than boxes */                                           \
    FLAG(subsurface, HAS_SUBSURFACE)                                                                         \
    FLAG(hair, HAS_HAIR)                                                                                     \
                                                                                                             \
    FLAG(textures, HAS_TEXTURES)  /* or vertex colours */                                                    \
    FLAG(deep_textures, HAS_DEEP_TEXTURES)  /* shorts, floats, tiles, cubic filtering or clipping */         \
    FLAG(layered_glass, HAS_LAYERED_GLASS)                                                                   \
    FLAG(clear_glass, HAS_CLEAR_GLASS)  /* smooth, so that shadow rays pass */                               \
    FLAG(solid_glass, HAS_SOLID_GLASS)                                                                       \
    FLAG(dispersion, HAS_DISPERSION)                                                                         \
    FLAG(specular_colour, HAS_SPECULAR_COLOUR)  /* or a glossiness map */                                    \
    FLAG(clearcoat, HAS_CLEARCOAT)                                                                           \
    FLAG(sheen, HAS_SHEEN)                                                                                   \
    FLAG(anisotropy, HAS_ANISOTROPY)                                                                         \
    FLAG(iridescence, HAS_IRIDESCENCE)                                                                       \
    FLAG(diffuse_transmission, HAS_DIFFUSE_TRANSMISSION)                                                     \
    FLAG(unlit, HAS_UNLIT)                                                                                   \
    FLAG(graphs, HAS_GRAPHS)  /* any of them, so that no edit of one needs another program */                \
    FLAG(only_graphs, HAS_ONLY_GRAPHS)  /* shade the records */                                              \
    FLAG(height_maps, HAS_HEIGHT_MAPS)                                                                       \
                                                                                                             \
    FLAG(glow, HAS_GLOW)  /* a record emits */                                                               \
    FLAG(glow_maps, HAS_GLOW_MAPS)                                                                           \
    FLAG(lamps, HAS_LAMPS)                                                                                   \
    FLAG(sized_lamps, HAS_SIZED_LAMPS)                                                                       \
    FLAG(shaped_lamps, HAS_SHAPED_LAMPS)  /* see LampShape */                                                \
    FLAG(light_rules, HAS_LIGHT_RULES)    /* see LightRules; it needs LIMITS_PATHS */                        \
    FLAG(sky, HAS_SKY)                                                                                       \
    FLAG(sky_map, HAS_SKY_MAP)                                                                               \
                                                                                                             \
    FLAG(learns, LEARNS)                                                                                     \
    FLAG(light_paths, LIGHT_PATHS)                                                                           \
    FLAG(clamps, CLAMPS)                                                                                     \
    FLAG(regularises, REGULARISES)                                                                           \
    FLAG(limits, LIMITS_PATHS)  /* see PathLimits */                                                         \
    FLAG(sensor, HAS_SENSOR)    /* a pixel filter, or an exposure of the film */                             \
    FLAG(distortion, HAS_DISTORTION)  /* or a panorama, or an aperture that is not round */                  \
    FLAG(lens, HAS_LENS)  /* depth of field, an orthographic view, or a far plane before spheres alone */
// clang-format on

// A general program sets these, since they must be constants.
#ifndef IS_GENERAL
#define HAS_BVH (HAS_LEAF_SPHERES || HAS_TRIANGLES)
#define MOST_CHANNELS CHANNELS
#define TRACES_PHOTONS LIGHT_PATHS
#define MAY_HAVE_ERRANDS (HAS_SUBSURFACE || HAS_VOLUME_GRAPHS)
#endif
#define HAS_SPHERES (HAS_LEAF_SPHERES || LISTED_COUNT > 0)
#define HAS_RECORDS (HAS_TRIANGLES || HAS_SPHERE_RECORDS)
// The host's builds with one lane share a machine for graphs, which reads every input.
#define MACHINE_HAS(feature) ((feature) || ON_CPU)
#define KEEPS_HISTORY (HAS_GRAPHS || LIMITS_PATHS)
#define HAS_LOBE_PASSES (CHANNELS > EMISSION_CHANNEL)
#define SPLITS_LOBES (LIMITS_PATHS || HAS_LOBE_PASSES)  // into the diffuse ones and the rest
#define HAS_PHASE (HAS_MEDIA || HAS_VOLUMES)
#define HAS_PARTIAL_COVER (HAS_GRAPHS || HAS_VOLUMES)  // a camera's ray may go on with a part of its alpha
#define HAS_AXIAL (HAS_SPHERES || HAS_PHASE || HAS_CLASSIC_RECORDS)
#define HAS_FAR_SIDE (HAS_LAYERED_GLASS || HAS_DIFFUSE_TRANSMISSION)  // of a layered closure
#define HAS_INTERIORS (HAS_MEDIA || HAS_SOLID_GLASS)
#define HAS_LAMP_GAIN ((HAS_LAMPS || LIGHT_PATHS) && (HAS_SOLID_GLASS || HAS_GLASS))
#define HAS_GLINTS (LIGHT_PATHS && (HAS_SIZED_LAMPS || HAS_SKY_MAP))
#define HAS_LIGHT_TREE (HAS_RECORDS || HAS_LAMPS || HAS_SKY_MAP)

#endif
