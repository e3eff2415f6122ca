// The colours of heat and of single wavelengths, in linear Rec. 709. scripts/fit-spectra prints the two
// tables.

// clang-format off
// Its largest error is 0.13% of the largest value.
CONSTANT_TABLE float4 blackbody_terms[] = {
    {-0.02340f, -0.03895f, 0.45481f, 0.00000f},
    {0.07309f, 0.04175f, -0.62885f, 0.00000f},
    {-0.07485f, 0.06092f, -0.38307f, 0.00000f},
    {0.02170f, -0.09360f, 0.86335f, 0.00000f},
    {-0.01539f, 0.04530f, -0.40340f, 0.00000f},
    {0.12966f, -0.07949f, 0.40558f, 0.00000f},
    {-0.29298f, 0.15198f, -0.64265f, 0.00000f},
    {-0.26000f, 0.02379f, 0.53013f, 0.00000f},
    {2.76597f, -0.79961f, -0.22580f, 0.00000f},
    {3.08128f, 0.48733f, -0.05161f, 0.00000f},
};
// Its largest error is 0.30% of the largest value.
CONSTANT_TABLE float4 observer_bells[] = {
    {430.69501f, 0.11151f, 0.04332f, 0.00000f},
    {0.08055f, -0.07379f, 0.39717f, 0.00000f},
    {441.16968f, 0.06051f, 0.01152f, 0.00000f},
    {0.10242f, -0.08768f, 0.89702f, 0.00000f},
    {458.82252f, 0.03225f, 0.04962f, 0.00000f},
    {0.14596f, -0.22467f, 1.59618f, 0.00000f},
    {468.45688f, 0.02880f, 0.04497f, 0.00000f},
    {0.00100f, 0.12923f, -1.09766f, 0.00000f},
    {474.34382f, 0.04354f, 0.05629f, 0.00000f},
    {-0.29173f, 0.10626f, 0.32721f, 0.00000f},
    {527.88325f, 0.06471f, 0.05304f, 0.00000f},
    {-0.14706f, 0.25295f, -0.04093f, 0.00000f},
    {523.24571f, 0.03565f, 0.01547f, 0.00000f},
    {-1.06842f, 0.89532f, -0.51377f, 0.00000f},
    {557.17218f, 0.03333f, 0.03220f, 0.00000f},
    {0.56285f, 0.64123f, -0.00183f, 0.00000f},
    {585.58018f, 0.05905f, 0.06193f, 0.00000f},
    {-0.36533f, 0.04625f, 0.00321f, 0.00000f},
    {591.63018f, 0.04102f, 0.04183f, 0.00000f},
    {2.37748f, -0.25418f, 0.02172f, 0.00000f},
    {623.56210f, 0.05867f, 0.03955f, 0.00000f},
    {0.94864f, -0.12101f, 0.00855f, 0.00000f},
    {611.51006f, 0.04433f, 0.02270f, 0.00000f},
    {0.58620f, -0.12833f, 0.01554f, 0.00000f},
};
// clang-format on

#define Blackbody_SOCKETS(MODE, IN, OUT) IN(Number, temperature, 1500) OUT(Colour, colour)
DECLARE_NODE(Blackbody)
/// Planck's law at a luminance of 1. As in Cycles, the colour changes only from 800 to 12,000 kelvins.
INLINE float4 blackbody_colour(float temperature) {
    const float coldness = fast_div(2.0f * 800.0f, held_between(temperature, 800.0f, 12000.0f)) - 1.0f;
    float4 sum = FLOAT4(0.0f);
    for (uint term = 0; term < sizeof(blackbody_terms) / sizeof(float4); ++term)
        sum = sum * coldness + blackbody_terms[term];
    return positive_xyz(sum);
}

INLINE void run_blackbody(BlackbodyNode in, BlackbodyOutputs* out) {
    out->colour = blackbody_colour(in.temperature);
}

#define Wavelength_SOCKETS(MODE, IN, OUT) IN(Number, wavelength, 500) OUT(Colour, colour)
DECLARE_NODE(Wavelength)
/// A sum of lopsided Gaussians, after Wyman, Sloan and Shirley (2013). Each has a row for its middle and the
/// steepness of its two sides, and one for its colour.
INLINE void run_wavelength(WavelengthNode in, WavelengthOutputs* out) {
    if (!(in.wavelength >= 380.0f && in.wavelength < 780.0f)) return;
    float4 sum = FLOAT4(0.0f);
    for (uint row = 0; row < sizeof(observer_bells) / sizeof(float4); row += 2) {
        const float4 bell = observer_bells[row];
        const float apart = (in.wavelength - bell.x) * (in.wavelength < bell.x ? bell.y : bell.z);
        sum = sum + observer_bells[row + 1] * fast_exp2(-apart * apart);
    }
    out->colour = positive_xyz(sum * (1.0f / 2.52f));  // Cycles' scale, which keeps it under 1
}

#define SPECTRUM_NODES(NODE) NODE(blackbody, Blackbody) NODE(wavelength, Wavelength)
