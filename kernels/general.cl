// A general program serves many mixes of features: see engine/device/general_programs.hpp. It reads them from
// the launch's global offsets, the only arguments that every function can reach without being handed them.

#ifdef IS_GENERAL
#define GIVEN(word, shift, count) ((int)((uint)get_global_offset(word) >> (shift)) & ((1 << (count)) - 1))
#define WORK_ITEM ((uint)get_global_id(0) - (uint)get_global_offset(0))
#else
#define WORK_ITEM get_global_id(0)
#endif
