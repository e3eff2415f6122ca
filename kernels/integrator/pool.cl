// A work-group's pool of paths, which wait in the device's memory between the passes of pool_driver.cl. Each
// has a seat, where one sample follows another.

#if POOLS_PATHS
#define PATH_WORD(member) (int)(__builtin_offsetof(Path, member) / sizeof(int))
#define PATH_END(channels) \
    ((channels) > EMISSION_CHANNEL ? (int)(sizeof(Path) / sizeof(int)) : PATH_WORD(lobe_passes))
#define ROWS_FOR(words) (((words) + 3) / 4)
#define KEEPS_PASSES (CHANNELS > COLOUR_CHANNELS || HAS_CATCHER)

#define SHADING_KINDS 128
#define PATHS_PER_STRAGGLER 32  // see is_worth_waiting()

/// How far each of a seat's two rays has come. An answered ray's state also has its hit's FOUND_ flags.
enum { RAY_ABSENT = 0, RAY_IN_MEDIUM = 32, RAY_UNDER_WAY = 64, RAY_ANSWERED = 128 };
#define QUEUED_RAY_ROWS 3

/// Each pass reads and writes only the rows that it needs.
typedef struct __attribute__((aligned(32))) {
    int4 hits[2];  // the distance, u, v and id
    int instances[2];
    uint job;
    int samples_taken;  // of the job, before the one in hand
    int4 path[ROWS_FOR(PATH_WORD(shadow))];
    int4 shadow[ROWS_FOR(PATH_WORD(passes) - PATH_WORD(shadow))];
    int4 passes[ROWS_FOR(PATH_END(MOST_CHANNELS) - PATH_WORD(passes))];
    Sampler shadow_sampler;  // the path's, before it moved on to its next segment
    struct TrainingLog log;
    struct Footprint footprint;
    int4 errands[MAY_HAVE_ERRANDS ? sizeof(struct Errands) / sizeof(int4) : 1];
} Seat;

/// Work that lanes take one piece at a time. A piece may last for several rounds.
typedef struct {
    uint count, taken;  // in this round
    uint unfinished;
    __global ushort* list;  // of seats, or of places in Pool::ray_states
} Queue;

/// It lies in local memory. Were it in registers, shading would spill it.
typedef struct {
    uint size, seats_in_use;
    uint steps;  // the most that any work-item has taken
    uint ended_count, arrived_count, shaded_count;
    uint ray_counts[2];
    Queue searches, walks, traced, flights;
    uint of_kind[SHADING_KINDS], next_of_kind[SHADING_KINDS];
    __global Seat* seats;
    __global int4* rays;                          // see ray_row()
    __global ushort *ended, *arrived, *to_shade;  // lists of seats; the last has room for gaps
    __global uchar* ray_states;                   // two for each seat
    __global uchar* kinds;                        // of those that have arrived: see shading_kind()
} Pool;

typedef char PoolFits[sizeof(Pool) <= POOL_LOCAL_BYTES ? 1 : -1];
typedef char SeatsFit[sizeof(Seat) + 2 * QUEUED_RAY_ROWS * sizeof(int4) + 21 <= POOL_BYTES_PER_PATH ? 1 : -1];

/// For one work-item. The launch's memory has room for `room` paths of each work-group.
INLINE void lay_out_pool(__local Pool* pool, __global int4* memory, uint room, uint size) {
    const Queue empty = {0};
    pool->searches = pool->walks = pool->traced = pool->flights = empty;
    pool->size = pool->seats_in_use = pool->ended_count = size;
    pool->steps = pool->ray_counts[SEGMENT_RAY] = pool->ray_counts[SHADOW_RAY] = 0;
    pool->seats = (__global Seat*)(memory + get_group_id(0) * room * (POOL_BYTES_PER_PATH / sizeof(int4)));
    pool->rays = (__global int4*)(pool->seats + size);
    pool->ended = (__global ushort*)(pool->rays + 2 * QUEUED_RAY_ROWS * size);
    pool->arrived = pool->ended + size;
    pool->to_shade = pool->arrived + size;
    pool->walks.list = pool->to_shade + 2 * size;
    pool->traced.list = pool->walks.list + size;
    pool->flights.list = pool->traced.list + 2 * size;
    pool->ray_states = (__global uchar*)(pool->flights.list + 2 * size);
    pool->kinds = pool->ray_states + 2 * size;
}

INLINE int4 row_of(const PathWords* path, int word, int end) {
    return (int4)(path->words[word], word + 1 < end ? path->words[word + 1] : 0,
                  word + 2 < end ? path->words[word + 2] : 0, word + 3 < end ? path->words[word + 3] : 0);
}

INLINE void load_words(PathWords* path, __global const int4* rows, int first, int end) {
    UNROLL
    for (int word = first; word < end; word += 4) {
        const int4 row = *rows++;
        path->words[word] = row.x;
        if (word + 1 < end) path->words[word + 1] = row.y;
        if (word + 2 < end) path->words[word + 2] = row.z;
        if (word + 3 < end) path->words[word + 3] = row.w;
    }
}

/// From the word `compared` on, a row is stored only if it differs from that of `before`. The compiler then
/// drops all that a pass never changes.
INLINE void store_words(const Path* path, const Path* before, int compared, __global int4* rows, int first,
                        int end) {
    const PathWords now = {*path}, old = {*before};
    UNROLL
    for (int word = first; word < end; word += 4, ++rows) {
        const int4 row = row_of(&now, word, end), was = row_of(&old, word, end);
        if (word < compared || row.x != was.x || row.y != was.y || row.z != was.z || row.w != was.w)
            *rows = row;
    }
}

/// Otherwise a shadow ray needs only its first row, and its query.
INLINE bool keeps_whole_shadow(World world) {
    return HAS_VOLUMES || (HAS_CLEAR_GLASS && world.data->clear_bounds[0].x <= world.data->clear_bounds[1].x);
}

INLINE Path load_path(World world, __global const Seat* seat, bool with_shadow) {
    PathWords path = {{0}};
    const int shadow = PATH_WORD(shadow);
    load_words(&path, seat->path, 0, shadow);
    if (with_shadow) load_words(&path, seat->shadow, shadow, shadow + 4);
    if (with_shadow && keeps_whole_shadow(world))
        load_words(&path, seat->shadow + 1, shadow + 4, PATH_WORD(passes));
    if (KEEPS_PASSES) load_words(&path, seat->passes, PATH_WORD(passes), PATH_END(CHANNELS));
    path.path.shadow.pending = with_shadow;
    return path.path;
}

/// Without its shadow ray. `compared` is as in store_words().
INLINE void store_path(__global Seat* seat, const Path* path, const Path* before, int compared) {
    store_words(path, before, compared, seat->path, 0, PATH_WORD(shadow));
    if (KEEPS_PASSES)
        store_words(path, before, compared, seat->passes, PATH_WORD(passes), PATH_END(CHANNELS));
}

INLINE void store_shadow(World world, __global Seat* seat, const Path* path) {
    const int shadow = PATH_WORD(shadow);
    store_words(path, path, PATH_END(CHANNELS), seat->shadow, shadow, shadow + 4);
    if (!keeps_whole_shadow(world)) return;
    store_words(path, path, PATH_END(CHANNELS), seat->shadow + 1, shadow + 4, PATH_WORD(passes));
    seat->shadow_sampler = path->sampler;
}

INLINE Hit load_hit(__global const Seat* seat, int ray, uint state) {
    const int4 row = seat->hits[ray];
    Hit hit = hit_of(as_float(row.x), row.w, HAS_INSTANCES ? seat->instances[ray] : -1, as_float(row.y),
                     as_float(row.z), state);
    hit.in_medium = HAS_PHASE && (state & RAY_IN_MEDIUM);
    return hit;
}

/// Returns the ray's new state.
INLINE uchar store_hit(__global Seat* seat, int ray, Hit hit) {
    seat->hits[ray] = (int4)(as_int(hit.distance), as_int(hit.u), as_int(hit.v), hit.id);
    if (HAS_INSTANCES) seat->instances[ray] = hit.instance;
    return RAY_ANSWERED | (hit.shares_face ? FOUND_SHARED_FACE : 0) | (hit.is_clear ? FOUND_CLEAR : 0) |
           (hit.meets_shadowless ? FOUND_SHADOWLESS : 0) | (hit.in_medium ? RAY_IN_MEDIUM : 0);
}

INLINE __global struct Errands* errands_of(__global Seat* seat) {
    return (__global struct Errands*)seat->errands;
}

/// The world as the seat's path sees it.
INLINE World world_at(World world, const Launch* launch, __global Seat* seat) {
    use_block(&world, block_of(launch, seat->job));
    world.log = &seat->log;
    world.footprint = &seat->footprint;
    world.errands = errands_of(seat);
    return world;
}

/// Segments fill the queue from the front and shadow rays from the back, so that a warp takes rays of one
/// sort.
INLINE __global int4* ray_row(__local Pool* pool, int ray, uint place, int row) {
    return pool->rays + 2 * pool->size * row + (ray == SEGMENT_RAY ? place : 2 * pool->size - 1 - place);
}

INLINE void queue_ray(__local Pool* pool, uint seat, int ray, RayQuery query) {
    const uint place = atomic_inc(pool->ray_counts + ray);
    const Vector from = query.ray.origin, along = query.ray.direction;
    *ray_row(pool, ray, place, 0) = as_int4((float4)(from.x, from.y, from.z, query.nearest.distance));
    *ray_row(pool, ray, place, 1) = (int4)(as_int(along.x), as_int(along.y), as_int(along.z), 2 * seat + ray);
    *ray_row(pool, ray, place, 2) = (int4)(query.nearest.id, query.ignored, query.rules, query.salt);
    pool->ray_states[2 * seat + ray] = RAY_UNDER_WAY;
}

/// `owner` becomes its place in Pool::ray_states.
INLINE RayQuery queued_ray(__local Pool* pool, uint number, int* owner) {
    const uint segments = pool->ray_counts[SEGMENT_RAY];
    const int ray = number < segments ? SEGMENT_RAY : SHADOW_RAY;
    const uint place = number < segments ? number : number - segments;
    const int4 from = *ray_row(pool, ray, place, 0), along = *ray_row(pool, ray, place, 1),
               rest = *ray_row(pool, ray, place, 2);
    RayQuery query = {
        {splat(as_float4(from)), splat(as_float4(along))}, no_hit(as_float(from.w)), rest.y, rest.z, rest.w};
    query.nearest.id = LISTED_COUNT > 0 ? rest.x : -1;
    *owner = along.w;
    return query;
}

#define END_PASS() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
/// The work-group shares out a list. A warp's lanes come together again before each entry: see warp.cl.
#define FOR_EACH_ENTRY(entry, count)                                       \
    for (uint entry = get_local_id(0), end = (count), warp = whole_warp(); \
         (warp = lanes_where(warp, entry < end)), entry < end; entry += get_local_size(0))

/// While others add to it. OpenCL 1.2 has no atomic load, but NVIDIA's volatile one is.
INLINE uint present_value(volatile __local uint* counter) {
    return ON_NVIDIA ? *counter : atomic_add(counter, 0);
}

INLINE void add_to_queue(__local Queue* queue, uint entry) {
    queue->list[atomic_inc(&queue->count)] = (ushort)entry;
}

/// For one work-item, between the filling of the queue and its pass.
INLINE void open_queue(__local Queue* queue) {
    queue->taken = 0;
    queue->unfinished += queue->count;
}

/// Whether a lane has taken the piece `*number`. That starts at 0, and remembers that there were no more.
INLINE bool takes_from(__local Queue* queue, uint count, uint* number) {
    return *number < count && (*number = atomic_inc(&queue->taken)) < count;
}

/// The last few pieces wait for the next round, rather than the whole pool for them.
INLINE bool is_worth_waiting(__local Pool* pool, __local Queue* queue, uint count) {
    return present_value(&queue->taken) < count ||
           present_value(&queue->unfinished) * PATHS_PER_STRAGGLER > pool->seats_in_use;
}

INLINE void note_ended(__local Pool* pool, uint seat) {
    pool->ended[atomic_inc(&pool->ended_count)] = (ushort)seat;
}
#endif
