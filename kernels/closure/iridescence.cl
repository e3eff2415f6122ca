// KHR_materials_iridescence: interference in a thin film, integrated over the spectrum in closed form
// (Belcour and Barla 2017).

typedef struct {
    real weight, index;
    real thickness;  // in nanometres
    Vector base;     // the head-on reflectance without the film
} ThinFilm;

/// One Gaussian of the paper's fit to the CIE observer, transformed to a path difference in nanometres.
INLINE real observer_wave(real difference, float height, float frequency, float variance) {
    const real turns = difference * frequency;
    real sine, cosine;
    sine_and_cosine(turns - floor(turns + 0.5f), &sine, &cosine);
    return height * cosine * fast_exp2(greater(-variance * difference * difference, REAL(-60.0f)));
}

/// The colour of the interference between two waves. Each row sums to 1, so that no difference gives white.
INLINE Vector interference(real difference) {
    const real x = observer_wave(difference, 0.8462f, 1.6810e-3f, 2.4649e-7f) +
                   observer_wave(difference, 0.1538f, 2.2399e-3f, 2.5791e-7f);
    const real y = observer_wave(difference, 1.0f, 1.7953e-3f, 5.2995e-7f);
    const real z = observer_wave(difference, 1.0f, 2.2084e-3f, 3.7660e-7f);
    return triple(2.6897f * x - 1.2759f * y - 0.4138f * z, -1.0221f * x + 1.9783f * y + 0.0438f * z,
                  0.0612f * x - 0.2245f * y + 1.1633f * z);
}

/// Airy's sum for one channel, to two orders. `outer` is what the film's top reflects.
INLINE real film_channel(ThinFilm film, real base, real outer, real inner_rim, real first_order,
                         real second_order) {
    const real root = fast_sqrt(lesser(base, REAL(0.9999f)));
    // The amplitude between the film and a base of index (1 + root) / (1 - root). Its sign is the change of
    // phase.
    const real amplitude =
        fast_div(film.index * (1.0f - root) - (1.0f + root), film.index * (1.0f - root) + 1.0f + root);
    const real inner = between_reals(amplitude * amplitude, REAL(1.0f), inner_rim);
    const real both = lesser(outer * inner, REAL(0.9999f)),
               round_trip = flip_sign(fast_sqrt(both), amplitude);
    const real emerging = fast_div((1.0f - outer) * (1.0f - outer) * inner, 1.0f - both);
    const real waves =
        2.0f * (emerging - (1.0f - outer)) * round_trip * (first_order + round_trip * second_order);
    return clamped_unit(outer + emerging + waves);
}

/// What the film adds to the reflectance of its base, weighted. It may be negative.
INLINE Vector film_change(ThinFilm film, real cosine) {
    const real inside = safe_sqrt(1.0f - fast_div(1.0f - cosine * cosine, film.index * film.index));
    const real outer = between_reals(head_on_reflectance(film.index), REAL(1.0f), fifth_power(1.0f - cosine));
    const real difference = 2.0f * film.index * film.thickness * inside, rim = fifth_power(1.0f - inside);
    const Vector first = interference(difference), second = interference(2.0f * difference);
    const Vector reflectance = triple(film_channel(film, film.base.x, outer, rim, first.x, second.x),
                                      film_channel(film, film.base.y, outer, rim, first.y, second.y),
                                      film_channel(film, film.base.z, outer, rim, first.z, second.z));
    return scaled(minus(reflectance, schlick(film.base, REAL(1.0f), cosine)), film.weight);
}
