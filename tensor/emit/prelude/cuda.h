/* The CUDA dialect. A thread is one lane, so every vector operation is the scalar one, and a mask is a bool. An item
 * has one thread, and a unit of a wide kernel has LANES. The emitter sets LANES, PORTS
 * and STAGED_WORDS. Warps never wait for each other, and one that has an item runs whole. */
#include "scalar.h"

typedef u64 word;
typedef bool mask;
typedef float real;
#define v_as_real as_float
#define v_as_word as_bits

enum { WARP = 32, BLOCK_THREADS = 128 };
#define WHOLE_WARP 0xffffffffU
#define IN_WARP (threadIdx.x % WARP)

#define v_splat(number) ((u64)(number))
#define m_splat(truth) ((bool)(truth))
#define m_any(m) (m)
#define m_and(a, b) ((bool)((a) & (b)))
#define m_or(a, b) ((bool)((a) | (b)))
#define m_xor(a, b) ((a) != (b))
#define m_without(a, b) ((bool)((a) & !(b)))
#define v_keep(m, a) ((m) ? (a) : 0)
#define v_drop(m, a) ((m) ? 0 : (a))

#define v_index() ((u64)(threadIdx.x % LANES))
#define v_load(from, size, stride, m) s_load((from) + v_index() * (stride), size, m)
#define v_store(to, size, stride, m, value) s_store((to) + v_index() * (stride), size, m, value)
#define v_gather(from, size, m, index) s_load((from) + (index) * (size), size, m)
#define v_scatter(to, size, m, index, value) s_store((to) + (index) * (size), size, m, value)

#define v_load_some v_load
#define v_gather_most v_gather
#define v_store_some v_store
#define v_scatter_some v_scatter

/* Each lane takes the word of lane (its own & keep) ^ flip. */
INLINE word v_shuffle(word a, u32 keep, u32 flip) {
  const u32 own = (u32)v_index(), first = IN_WARP - own;
  return __shfl_sync((u32)((1ULL << LANES) - 1) << first, a, first + ((own & keep) ^ flip));
}
#define v_lead(a) v_shuffle(a, 0, 0)

/* ---- The frame of a kernel ---- */

typedef struct all_arguments {
  argument port[PORTS];
} all_arguments;

/* Asking for only one resident block lets a kernel have all the registers that it needs, rather than spill. */
#define KERNEL(name) \
  extern "C" __global__ void __launch_bounds__(BLOCK_THREADS, 1) name(const all_arguments arguments, const u64 end)
#define ARGUMENT(number) arguments.port[number]
#define THREAD ((u64)blockIdx.x * BLOCK_THREADS + threadIdx.x)
/* One pass. Tiles are padded to whole warps, so the threads past the end may run too, and help with the outputs. */
#define EACH_PASS(items) for (u64 item = THREAD / LANES, once = item - (LANES == 1 ? IN_WARP : 0) < end; once; once = 0)
#define WITH_UNITS for (u64 item = THREAD / LANES, once = item < end; once; once = 0)

#define v_add s_add
#define v_lesser(a, b) ((a) < (b) ? (a) : (b))

INLINE void v_total(u8 *to, word value) {
  for (int half = WARP / 2; half; half /= 2) value += __shfl_xor_sync(WHOLE_WARP, value, half);
  if (!IN_WARP && value) atomicAdd((u64 *)to, value);
}

INLINE void v_least(u8 *to, word value) {
  if (value != ~0ULL) atomicMin((u64 *)to, value);
}
