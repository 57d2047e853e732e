/* What CUDA gives a kernel, in host C++. The stand-in's NVRTC compiles this, with KERNEL_FILE naming the emitted text. */
#include "stand_in.h"

static thread_local stand_in_thread *self;

struct index { unsigned x; };
#define threadIdx index{self->thread}
#define blockIdx index{self->block}

#define __CUDACC_RTC__
#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(threads, blocks)
/* A host thread runs one block at a time. */
#define __shared__ thread_local

struct alignas(16) uint4 { unsigned x, y, z, w; };
static uint4 make_uint4(unsigned x, unsigned y, unsigned z, unsigned w) { return {x, y, z, w}; }
template <class T> static T min(T a, T b) { return a < b ? a : b; }
static int __popcll(unsigned long long a) { return __builtin_popcountll(a); }
#define __fsqrt_rn __builtin_sqrtf
#define __fmaf_rn __builtin_fmaf
#define memcpy __builtin_memcpy
static unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) {
  return (unsigned)(((unsigned long long)high << 32 | low) >> by % 32);
}

static void atomicAdd(unsigned long long *to, unsigned long long value) { __atomic_fetch_add(to, value, __ATOMIC_RELAXED); }
static void atomicMin(unsigned long long *to, unsigned long long value) {
  unsigned long long seen = *to;
  while (value < seen && !__atomic_compare_exchange_n(to, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {}
}

template <class T> static T __shfl_sync(unsigned mask, T value, unsigned source) {
  stand_in_thread *own = self;
  T result = (T)own->exchange(own, mask, value, source);
  self = own;
  return result;
}
template <class T> static T __shfl_xor_sync(unsigned mask, T value, int by) {
  return __shfl_sync(mask, value, self->thread % 32 ^ by);
}
static void __syncwarp(unsigned mask) { __shfl_sync(mask, 0, self->thread % 32); }

#include KERNEL_FILE

static void run(stand_in_thread *thread, const void *arguments, unsigned long long end) {
  self = thread;
  kernel(*(const all_arguments *)arguments, end);
}
#ifdef ROUTINE
constexpr bool is_routine = true;
#else
constexpr bool is_routine = false;
#endif
extern "C" const stand_in_kernel stand_in_of_kernel = {run, sizeof(all_arguments), BLOCK_THREADS, is_routine};
