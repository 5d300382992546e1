// Chains of multiply-adds whose operands use all their bits. Each result stirs the next operands, so one wrong bit
// changes a thread's digest. suites/units/exact_chains.cpp has the host's twins.

#ifdef __CUDACC__
FUNCTION float as_float(u32 bits) { return __uint_as_float(bits); }
FUNCTION u32 as_uint(float value) { return __float_as_uint(value); }
FUNCTION double as_double(u64 bits) { return __longlong_as_double((long long)bits); }
FUNCTION u64 as_ulong(double value) { return (u64)__double_as_longlong(value); }
#endif

#if defined(__CUDACC__) && defined(WITH_FP16)
FUNCTION half2 as_half2(u32 bits) { return __halves2half2(__ushort_as_half(bits), __ushort_as_half(bits >> 16)); }
FUNCTION u32 as_uint(half2 pair) { return __half_as_ushort(__low2half(pair)) | (u32)__half_as_ushort(__high2half(pair)) << 16; }
#define FMA_OF_HALVES __hfma2
#else
#define FMA_OF_HALVES fma
#endif

// An operand has any sign and fraction. Its exponent lies on either side of 1's, so that all its bits change too.
#define FP16_OPERAND(bits) (((bits) & 0x8FFF8FFFU) + 0x34003400U)
#define FP32_OPERAND(bits) (((bits) & 0x83FFFFFFU) + 0x3E000000U)
#define FP64_OPERAND(bits) (((bits) & 0x807FFFFFFFFFFFFFUL) + 0x3FC0000000000000UL)
#define INT32_OPERAND(bits) (bits)

#define FP16_RESULT(a, b, c) as_uint(FMA_OF_HALVES(as_half2(a), as_half2(b), as_half2(c)))
#define FP32_RESULT(a, b, c) as_uint(fma(as_float(a), as_float(b), as_float(c)))
#define FP64_RESULT(a, b, c) as_ulong(fma(as_double(a), as_double(b), as_double(c)))
#define INT32_RESULT(a, b, c) ((a) * (b) + (c))

enum { CHAIN_SEEDS = 64, CHAIN_STEPS = 1024 };

// Every round repeats the chain. Since no compiler knows that `zero` is one, none can leave a round out.
#define CHAIN_KERNEL(name, Bits, operand, result)                                             \
  KERNEL void name(VIEW(seeds), VIEW(marks), VIEW(digests), u64 rounds, u64 zero) {           \
    MARK_GROUPS_START(marks);                                                                 \
    u64 const seed = ARRAY(u64 const, seeds)[THREAD % CHAIN_SEEDS];                           \
    u64 digest = 0;                                                                           \
    for (u32 round = 0; round < (u32)rounds; ++round) {                                       \
      Bits state = (Bits)(seed ^ (digest & zero));                                            \
      Bits a = operand(state), b = a;                                                         \
      _Pragma("unroll 8") for (u32 step = 0; step < CHAIN_STEPS; ++step) {                    \
        Bits const c = operand(state);                                                        \
        Bits const sum = result(a, b, c);                                                     \
        state = (state << 7 | state >> (8 * sizeof(Bits) - 7)) * (Bits)0x9E3779B97F4A7C15UL + sum; \
        a = b;                                                                                \
        b = c;                                                                                \
      }                                                                                       \
      digest = (digest ^ digest >> 32) * 0x9E3779B97F4A7C15UL + state;                        \
    }                                                                                         \
    ARRAY(u64, digests)[THREAD] = digest;                                                     \
    MARK_GROUPS_END(marks);                                                                   \
  }

CHAIN_KERNEL(test_fp32, u32, FP32_OPERAND, FP32_RESULT)
CHAIN_KERNEL(test_int32, u32, INT32_OPERAND, INT32_RESULT)

#ifdef WITH_FP64
CHAIN_KERNEL(test_fp64, u64, FP64_OPERAND, FP64_RESULT)
#endif

#ifdef WITH_FP16
CHAIN_KERNEL(test_fp16, u32, FP16_OPERAND, FP16_RESULT)
#else
// Never launched. CUDA wants each kernel for every architecture.
KERNEL void test_fp16() {}
#endif
