// Choosing which light to sample, apart from sampling it. A scene of spheres alone uses an alias table. Any
// other uses the light tree, entered at the cluster that has been learned to matter to the receiver's cell.

typedef struct {
    integer id;
    real pmf;
    integer cluster;
} LightChoice;

/// The light's leaf in the tree, or -1 if it is never sampled.
INLINE int leaf_of(World world, int id) {
    const KernelData* data = world.data;
    const int first_lamp = data->emitter_count, first_region = first_lamp + data->lamp_count;
    const int number = id >= FIRST_SKY_REGION ? first_region + (id - FIRST_SKY_REGION)
                       : id >= FIRST_LAMP     ? first_lamp + (id - FIRST_LAMP)
                       : id >= FIRST_TRIANGLE ? as_int(RECORD(world, triangles, id - FIRST_TRIANGLE)->c.w)
                                              : first_region + SKY_REGIONS + id;
    return number < 0 ? -1 : world.light_leaves[number];
}

/// The probability that light_pick() chooses the light `id`.
INLINE real light_pmf(World world, Receiver receiver, integer id, mask wanted) {
    if (LONE_LIGHT >= 0) return id == LONE_LIGHT ? REAL(1.0f) : REAL(0.0f);
    if (!HAS_LIGHT_TREE) return compact_material(world, id).parameter;
    IntegerLanes leaf = {INTEGER(-1)}, start = {INTEGER(0)};
    RealLanes pmf = {REAL(1.0f)};
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(wanted, lane)) continue;
        leaf.lane[lane] = leaf_of(world, integer_in(id, lane));
        if (leaf.lane[lane] < 0 || !knows_lights(world)) continue;
        const int cluster = world.light_nodes[leaf.lane[lane]].cluster;
        start.lane[lane] = world.light_clusters[cluster];
        pmf.lane[lane] = bin_probability(cluster_cdf(world, integer_in(receiver.cell, lane)), cluster);
    }
    const Descent descent =
        descend(world, receiver, start.all, true, leaf.all, pmf.all, REAL(0.0f), REAL(0.0f), leaf.all >= 0);
    return leaf.all >= 0 ? descent.pmf : REAL(0.0f);
}

INLINE mask is_sampled(World world, integer id, mask wanted) {
    IntegerLanes leaf = {INTEGER(-1)};
    for (int lane = 0; lane < LANES; ++lane) {
        if (integer_in(wanted, lane)) leaf.lane[lane] = leaf_of(world, integer_in(id, lane));
    }
    return leaf.all >= 0;
}

/// One draw from the alias table, whose rows are (threshold, own id, other id, unused).
INLINE LightChoice pick_by_power(World world, bits draw) {
    const bits count = BITS(world.data->light_count);
    const real4 entry = gather(world.lights, as_integer(mul_hi(draw, count)));
    const integer id = draw * count < as_bits(entry.x) ? as_integer(entry.y) : as_integer(entry.z);
    const LightChoice choice = {id, compact_material(world, id).parameter, INTEGER(0)};
    return choice;
}

INLINE LightChoice light_pick(World world, Receiver receiver, bool as_learned, bits draw, mask wanted) {
    LightChoice choice = {INTEGER(LONE_LIGHT), REAL(1.0f), INTEGER(0)};
    if (LONE_LIGHT >= 0) return choice;
    if (!HAS_LIGHT_TREE) return pick_by_power(world, draw);

    RealLanes u = {uniform_from(draw)}, pmf = {REAL(1.0f)};
    IntegerLanes start = {INTEGER(0)}, cluster = start;
    for (int lane = 0; as_learned && knows_lights(world) && lane < LANES; ++lane) {
        if (!integer_in(wanted, lane)) continue;
        __global const ushort* cdf = cluster_cdf(world, integer_in(receiver.cell, lane));
        cluster.lane[lane] = sample_bin(cdf, world.data->cluster_count, 1, u.lane + lane);
        start.lane[lane] = world.light_clusters[cluster.lane[lane]];
        pmf.lane[lane] = bin_probability(cdf, cluster.lane[lane]);
    }
    const Descent descent = descend(world, receiver, start.all, false, INTEGER(0), pmf.all, u.all,
                                    uniform_from(scramble(draw)), wanted);
    choice.id = wanted ? ~descent.link : INTEGER(0);
    choice.pmf = descent.pmf;
    for (int lane = 0; as_learned && LEARNS && !knows_lights(world) && lane < LANES; ++lane) {
        if (integer_in(wanted, lane))
            cluster.lane[lane] = world.light_nodes[leaf_of(world, integer_in(choice.id, lane))].cluster;
    }
    choice.cluster = cluster.all;
    return choice;
}
