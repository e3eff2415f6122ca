// How much light each kind of layer reflects or loses, by roughness and by the cosine of a direction. With
// these a material gives back what a single bounce off its microfacets misses, and a base gets only what its
// coats let through. scripts/make-albedo-tables works them out.
//
// A lookup gives two neighbouring planes at once. A row of the table holds both, at two neighbouring
// roughnesses.

typedef __global const float4* AlbedoTables;

typedef struct {
    real first, second;
} AlbedoPair;

/// A position along one axis of the table: a cell, and how far across it.
typedef struct {
    integer cell;
    real across;
} TablePlace;

/// Within the table whatever the fraction, since idle lanes look too.
INLINE TablePlace table_place(real fraction, int steps) {
    const real place = lesser(greater(fraction, REAL(0.0f)), REAL(0.999999f)) * (float)steps;
    const TablePlace result = {to_integer(place), place - to_real(to_integer(place))};
    return result;
}

INLINE AlbedoPair albedo_column(AlbedoTables tables, integer plane, real roughness, integer column) {
    const TablePlace row = table_place(roughness, ALBEDO_ROUGHNESS_STEPS);
    const real4 cell = gather(tables, (plane * ALBEDO_ROUGHNESS_STEPS + row.cell) * ALBEDO_COLUMNS + column);
    const AlbedoPair pair = {between_reals(cell.x, cell.z, row.across),
                             between_reals(cell.y, cell.w, row.across)};
    return pair;
}

INLINE AlbedoPair albedo_at(AlbedoTables tables, integer plane, real roughness, real cosine) {
    const TablePlace column = table_place(fast_sqrt(fabs(cosine)), ALBEDO_COSINE_STEPS);
    const AlbedoPair low = albedo_column(tables, plane, roughness, column.cell),
                     high = albedo_column(tables, plane, roughness, column.cell + 1);
    const AlbedoPair pair = {between_reals(low.first, high.first, column.across),
                             between_reals(low.second, high.second, column.across)};
    return pair;
}

/// Over the hemisphere, weighted by the cosine.
INLINE AlbedoPair albedo_mean(AlbedoTables tables, integer plane, real roughness) {
    return albedo_column(tables, plane, roughness, INTEGER(ALBEDO_COSINE_STEPS + 1));
}

/// The standard deviation about that mean.
INLINE AlbedoPair albedo_deviation(AlbedoTables tables, integer plane, real roughness) {
    return albedo_column(tables, plane, roughness, INTEGER(ALBEDO_COSINE_STEPS + 2));
}

/// What one bounce off GGX microfacets reflects, given a pair from PLANE_GGX and Schlick's two ends.
INLINE real schlick_albedo(AlbedoPair ggx, real head_on, real grazing) {
    return mul_add(head_on, 1.0f - ggx.first - ggx.second, grazing * ggx.second);
}
