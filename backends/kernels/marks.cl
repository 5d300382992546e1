// Where and when some threads started and ended. Only NVIDIA's GPUs tell. suites/units/marks.hpp is the host's side.

#ifdef __CUDA_ARCH__
#define NVIDIA_SM (__CUDA_ARCH__ / 10)
#endif

enum { WORDS_IN_MARK = 3 };

// The compute unit's number, its cycles and the time in nanoseconds.
FUNCTION void leave_mark(GLOBAL u64* mark) {
#ifdef NVIDIA_SM
  u32 unit;
  u64 cycles, time;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(unit));
  asm volatile("mov.u64 %0, %%clock64;" : "=l"(cycles));
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  mark[0] = unit;
  mark[1] = cycles;
  mark[2] = time;
#endif
}

FUNCTION void mark_start(GLOBAL u64* marks, u64 team) { leave_mark(marks + 2 * team * WORDS_IN_MARK); }
FUNCTION void mark_end(GLOBAL u64* marks, u64 team) { leave_mark(marks + (2 * team + 1) * WORDS_IN_MARK); }

// The same for a whole group.
#define MARK_GROUPS_START(marks) \
  if (MEMBER == 0) mark_start(ARRAY(u64, marks), GROUP)

#ifdef NVIDIA_SM
#define AWAIT_GROUP() BARRIER()
#else
#define AWAIT_GROUP()
#endif

#define MARK_GROUPS_END(marks) \
  AWAIT_GROUP();               \
  if (MEMBER == 0) mark_end(ARRAY(u64, marks), GROUP)
