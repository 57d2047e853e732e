/* A stand-in for NVIDIA's driver and NVRTC, for tests only. It compiles the emitted CUDA text for the host, and runs
 * it on host threads. It is strict where a card would be: about contexts, addresses, alignment and warps. */
#ifndef TESTS_DEVICES_CUDA_STAND_IN_H
#define TESTS_DEVICES_CUDA_STAND_IN_H

#include <stddef.h>

/* A test that links the stand-in sets the first four, and reads the rest. */
typedef struct stand_in_state {
  int version, cards;
  size_t memory;
  int failing_allocation; /* counts down, and the allocation that brings it to zero fails */

  size_t allocated;
  int contexts, modules, launches, waits;
  void *stream; /* that was last used */
  int streams;  /* how often it differed from the one before */
} stand_in_state;
extern stand_in_state stand_in;

/* What a kernel's thread is told. exchange() waits for the lanes in `mask`, and gives the value that `source` gave. */
typedef struct stand_in_thread {
  unsigned thread, block;
  unsigned long long (*exchange)(struct stand_in_thread *self, unsigned mask, unsigned long long value,
                                 unsigned source);
} stand_in_thread;

typedef struct stand_in_kernel {
  void (*run)(stand_in_thread *self, const void *arguments, unsigned long long end);
  unsigned argument_bytes, block_threads;
  bool is_routine; /* its arguments are any structure */
} stand_in_kernel;

/* Returns false if a warp waits for a lane that never comes. */
bool stand_in_run_grid(const stand_in_kernel *kernel, unsigned blocks, const void *arguments, unsigned long long end);

#endif
