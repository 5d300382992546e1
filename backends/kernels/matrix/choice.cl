// Chooses the layer of instructions for products.cl. The whole folder is compiled once for each TYPE.
//
// A layer describes one instruction. A TEAM of threads multiplies ROWS rows of the left matrix with COLUMNS columns of
// the right one, over STEP_WORDS Words of each, and every thread keeps SUMS of the results. The team works on DOWN by
// ACROSS such tiles, and holds DEPTH steps of their operands. In memory, each row and each column is PITCH Words.
//
// Both operands may number a step's Words in any way, as long as it is the same.

#define FP16 1
#define BF16 2
#define TF32 3
#define FP8 4
#define INT8 5
#define FP64 6

// Before CUDA 12.4, mma.sync has no fp8.
#if defined(__CUDACC__) && __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ < 4
#define MMA_HAS_FP8 0
#else
#define MMA_HAS_FP8 (NVIDIA_SM >= 89)
#endif

#ifdef __gfx90a__
#define CDNA 2
#elif defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__)
#define CDNA 3
#elif defined(__gfx950__)
#define CDNA 4
#elif defined(__GFX11__)
#define RDNA 3
#elif defined(__gfx1200__) || defined(__gfx1201__)
#define RDNA 4
#endif

#ifdef cl_intel_subgroup_matrix_multiply_accumulate_tf32
#define DPAS_HAS_TF32 (INTEL_SUB_GROUP == 16)
#else
#define DPAS_HAS_TF32 0
#endif

#define IS_USUAL (TYPE == FP16 || TYPE == BF16 || TYPE == INT8)

// Only the tests define PLAIN_FORM.
#define BY_WGMMA (!PLAIN_FORM && NVIDIA_SM == 90 && TYPE != FP64)
#define BY_MMA \
  (!PLAIN_FORM && !BY_WGMMA && (TYPE == FP8 ? MMA_HAS_FP8 : NVIDIA_SM >= (TYPE == FP16 || TYPE == INT8 ? 75 : 80)))
#define BY_MFMA (!PLAIN_FORM && (TYPE == TF32 ? CDNA == 3 : CDNA >= (TYPE == FP8 ? 3 : 2)))
#define BY_WMMA (!PLAIN_FORM && (IS_USUAL ? RDNA >= 3 : TYPE == FP8 && RDNA == 4))
#define BY_DPAS (!PLAIN_FORM && (IS_USUAL ? INTEL_SUB_GROUP != 0 : TYPE == TF32 && DPAS_HAS_TF32))
#define HAS_LAYER (PLAIN_FORM || BY_WGMMA || BY_MMA || BY_MFMA || BY_WMMA || BY_DPAS)

// A call would move the sums out of the registers.
#ifdef __CUDACC__
#define INLINE FUNCTION
#else
#define INLINE static inline __attribute__((always_inline))
#endif

#define PITCH (DEPTH * STEP_WORDS)
#define UNROLLED(index, count) _Pragma("unroll") for (u32 index = 0; index < (count); ++index)

#if HAS_LAYER
#if TYPE == FP64
typedef double Word;
typedef double Sum;
#elif TYPE == INT8
typedef u32 Word;
typedef int Sum;
#else
typedef u32 Word;
typedef float Sum;
#endif
#endif
