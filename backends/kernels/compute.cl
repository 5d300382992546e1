// Kernels of multiply-adds. Their factors come at run time, so no compiler can shorten a chain, and every result is
// exact, so that the host can tell from it whether all the work was done. suites/units/multiply_adds.cpp has the numbers.

// A CPU's thread works on 64 bytes at once, and a GPU's on 4 or 8.
#ifdef ON_CPU
#define FP16 half16
#define FP32 float16
#define FP64 double8
#define INT32 uint16
#else
#define FP16 half2
#define FP32 float
#define FP64 double
#define INT32 u32
#endif

#define EIGHT(step) step(x0) step(x1) step(x2) step(x3) step(x4) step(x5) step(x6) step(x7)

#ifdef __CUDACC__
#define AS_FP16(value) __float2half2_rn(value)
#else
#define AS_FP16(value) (FP16)((half)(value))
#endif
#define AS_FP32(value) (value)
#define AS_FP64(value) (double)(value)

// With -2 for `a` and -0.5 for `b`, these two add 1. The third takes away all but one of what a round has added.
// The addends are written out, since a multiply-add that reads three registers can lose a third of an H100's rate.
#define DOUBLE_IT(x) x = x * a + one;
#define HALVE_IT(x) x = x * b + one_and_a_half;
#define HALVE_AND_GO_BACK(x) x = x * b + back;

#define ADDENDS(Type, as_type) Type const one = as_type(1.0f), one_and_a_half = as_type(1.5f);

// `numbers` has the two factors, and then 16 values at which chains start.
#define START_CHAINS(Type)                                         \
  MARK_GROUPS_START(marks);                                        \
  GLOBAL Type const* const given = ARRAY(Type const, numbers);     \
  GLOBAL Type const* const start = given + 2 + THREAD % 2 * 8;     \
  Type x0 = start[0], x1 = start[1], x2 = start[2], x3 = start[3]; \
  Type x4 = start[4], x5 = start[5], x6 = start[6], x7 = start[7];

#define END_CHAINS(Type)                                                          \
  ARRAY(Type, sums)[THREAD] = ((x0 + x1) + (x2 + x3)) + ((x4 + x5) + (x6 + x7)); \
  MARK_GROUPS_END(marks);

// A round is 128 multiply-adds on each of eight chains. Unrolled, rounds would overflow the instruction cache.
#define FLOAT_KERNEL(name, Type, as_type)                                   \
  KERNEL void name(VIEW(numbers), VIEW(sums), u64 rounds, VIEW(marks)) {    \
    START_CHAINS(Type)                                                      \
    ADDENDS(Type, as_type)                                                  \
    Type const a = given[0], b = given[1], back = as_type(1.5f - 63);       \
    _Pragma("unroll 1") for (u32 round = 0; round < (u32)rounds; ++round) { \
      _Pragma("unroll") for (int pair = 0; pair < 63; ++pair) {             \
        EIGHT(DOUBLE_IT)                                                    \
        EIGHT(HALVE_IT)                                                     \
      }                                                                     \
      EIGHT(DOUBLE_IT)                                                      \
      EIGHT(HALVE_AND_GO_BACK)                                              \
    }                                                                       \
    END_CHAINS(Type)                                                        \
  }

FLOAT_KERNEL(compute_fp32, FP32, AS_FP32)

#ifdef WITH_FP64
FLOAT_KERNEL(compute_fp64, FP64, AS_FP64)
#endif

#ifdef WITH_FP16
FLOAT_KERNEL(compute_fp16, FP16, AS_FP16)
#else
// Never launched. CUDA wants each kernel for every architecture.
KERNEL void compute_fp16() {}
#endif

// A compiler may fold an integer chain that is linear, so here each chain adds the square of another.
// Unrolled further, it takes NVIDIA's compiler half a minute.
KERNEL void compute_int32(VIEW(numbers), VIEW(sums), u64 rounds, VIEW(marks)) {
  START_CHAINS(INT32)
  for (u32 round = 0; round < (u32)rounds; ++round) {
#pragma unroll 16
    for (int step = 0; step < 128; ++step) {
      x0 += x1 * x1;
      x1 += x2 * x2;
      x2 += x3 * x3;
      x3 += x4 * x4;
      x4 += x5 * x5;
      x5 += x6 * x6;
      x6 += x7 * x7;
      x7 += x0 * x0;
    }
  }
  END_CHAINS(INT32)
}

// Each float gets `intensity` times four multiply-adds, which add 2 each time. A thread has eight FP32s.
KERNEL void compute_mixed(VIEW(source), VIEW(target), u64 count, u64 intensity, float a, float b) {
  u64 const i = THREAD;
  if (i >= count) return;
#ifdef ON_CPU
  GLOBAL FP32 const* const from = ARRAY(FP32 const, source) + 8 * i;
  FP32 x0 = from[0], x1 = from[1], x2 = from[2], x3 = from[3], x4 = from[4], x5 = from[5], x6 = from[6], x7 = from[7];
#else
  float4 const low = ARRAY(float4 const, source)[i];
  float4 const high = ARRAY(float4 const, source)[i + count];
  float x0 = low.x, x1 = low.y, x2 = low.z, x3 = low.w, x4 = high.x, x5 = high.y, x6 = high.z, x7 = high.w;
#endif

  ADDENDS(FP32, AS_FP32)
#pragma unroll 8
  for (u32 turn = 0; turn < (u32)intensity; ++turn) {
    EIGHT(DOUBLE_IT)
    EIGHT(HALVE_IT)
    EIGHT(DOUBLE_IT)
    EIGHT(HALVE_IT)
  }

#ifdef ON_CPU
  GLOBAL FP32* to = ARRAY(FP32, target) + 8 * i;
#define STORE(x) *to++ = x;
  EIGHT(STORE)
#else
  ARRAY(float4, target)[i] = FLOATS(x0, x1, x2, x3);
  ARRAY(float4, target)[i + count] = FLOATS(x4, x5, x6, x7);
#endif
}
