// Many devices allow one buffer only a quarter of their memory. A scene with a larger table is compiled with
// PIECE_ROWS set, and each of the large tables then comes as TABLE_PIECES buffers of that many rows.
// Their records are reached one at a time through RECORD, which in any other build is an addition.

#if PIECE_ROWS
#define DECLARE_PIECES(Record, name)                                               \
    typedef struct {                                                               \
        __global const Record *first, *second, *third, *fourth;                    \
    } name##_pieces;                                                               \
    INLINE __global const Record* name##_record(name##_pieces table, uint index) { \
        const ulong each = (ulong)PIECE_ROWS * sizeof(float4) / sizeof(Record);    \
        return index < each       ? table.first + index                            \
               : index < 2 * each ? table.second + (index - each)                  \
               : index < 3 * each ? table.third + (index - 2 * each)               \
                                  : table.fourth + (index - 3 * each);             \
    }
#define PIECES(world, name) (world).all_##name
#define RECORD_IN(table, name, index) name##_record(table, index)
#define PIECES_MEMBER(Record, name) name##_pieces all_##name;
#define PIECES_PARAMETERS(Record, name) \
    , __global const Record *name##_2, __global const Record *name##_3, __global const Record *name##_4
#define PIECES_ARGUMENTS(Record, name) {name, name##_2, name##_3, name##_4},
#else
#define DECLARE_PIECES(Record, name) typedef __global const Record* name##_pieces;
#define PIECES(world, name) (world).name
#define RECORD_IN(table, name, index) ((table) + (index))
#define PIECES_MEMBER(Record, name)
#define PIECES_PARAMETERS(Record, name)
#define PIECES_ARGUMENTS(Record, name)
#endif

FOR_EACH_LARGE_TABLE(DECLARE_PIECES)

#define RECORD(world, name, index) RECORD_IN(PIECES(world, name), name, index)
