// Reading the albedo tables for one point. closure/albedo_tables.cl has their layout.

/// A place between two roughnesses and two planes.
typedef struct {
    __global const float4* row;
    float across_rows, across_planes;
} LobeTableRow;

INLINE LobeTableRow lobe_table_row(const Closures* closures, int first_plane, float planes, float roughness) {
    const float rows = lobe_clamp(roughness, 0.0f, 0.999999f) * (float)ALBEDO_ROUGHNESS_STEPS;
    const int row = (int)rows, plane = (int)planes;
    const LobeTableRow place = {
        closures->albedos + ((first_plane + plane) * ALBEDO_ROUGHNESS_STEPS + row) * ALBEDO_COLUMNS,
        rows - (float)row, planes - (float)plane};
    return place;
}

INLINE float lobe_table_blend(LobeTableRow place, float4 cell) {
    return blend(blend(cell.x, cell.z, place.across_rows), blend(cell.y, cell.w, place.across_rows),
                 place.across_planes);
}

INLINE float lobe_table_at(LobeTableRow place, float cosine) {
    const float columns = lobe_clamp(safe_sqrt(cosine), 0.0f, 0.999999f) * (float)ALBEDO_COSINE_STEPS;
    const int column = (int)columns;
    const float4 low = place.row[column];
    return lobe_table_blend(place, blend_xyzw(low, place.row[column + 1], columns - (float)column));
}
