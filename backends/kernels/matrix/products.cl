// Every team multiplies the same two matrices, round after round. A thread folds each round's sums into a digest, so
// one wrong bit in any product shows. suites/matrix/own_products.cpp is the host's side.

#if HAS_LAYER

// A round adds the product up this many times, which is long enough to hide the folding.
#if PLAIN_FORM
enum { PASSES = 2 };
#elif BY_WGMMA
enum { PASSES = 8 };
#else
enum { PASSES = 32 };
#endif

// With a loop of passes, AMD's compiler moves the sums between registers. Without one, Intel's spills them.
#if BY_DPAS
enum { PASSES_IN_TURN = 4 };
#else
enum { PASSES_IN_TURN = PASSES };
#endif

#if !BY_WGMMA
enum { SHARED_BYTES = 16 };
FUNCTION void begin_rounds() {}
FUNCTION void begin_round(Sums* sums) {}
FUNCTION void end_round(Sums* sums) {}
FUNCTION void end_rounds() {}
#endif

// In the order in which a thread folds and stores them.
#define EACH_SUM UNROLLED(down, DOWN) UNROLLED(across, ACROSS) UNROLLED(i, SUMS)
enum { SUMS_IN_THREAD = DOWN * ACROSS * SUMS };

FUNCTION u32 rotated(u32 bits) { return bits << 5 | bits >> 27; }

FUNCTION u32 fold_sum(u32 folded, Sum sum) {
  union {
    Sum whole;
    u32 words[sizeof(Sum) / 4];
  } bits;
  bits.whole = sum;
  UNROLLED(i, sizeof(Sum) / 4) folded = rotated(folded) + bits.words[i];
  return folded;
}

// Without the factor, an error that every round repeats would cancel out.
FUNCTION u32 fold_round(u32 digest, u32 folded) { return rotated(digest) * 0x9E3779B1U + folded + 1; }

// The fields of OwnProducts::Shape, and then where each thread's sums lie in the result.
KERNEL void matrix_shape(VIEW(shape)) {
  GLOBAL u32* field = ARRAY(u32, shape);
  *field++ = TEAM;
  *field++ = DOWN * ROWS;
  *field++ = ACROSS * COLUMNS;
  *field++ = PITCH * sizeof(Word);
  *field++ = PASSES;
  *field++ = SHARED_BYTES;
#if BY_MFMA && CDNA == 3 && TYPE == FP8
  *field++ = 2;  // its exponents have a bias of 8, where others' have 7
#else
  *field++ = 1;
#endif
#if BY_MMA || BY_WGMMA
  *field++ = NVIDIA_SM;
#else
  *field++ = 0;
#endif
  _Pragma("unroll 1") for (u32 lane = 0; lane < TEAM; ++lane) {
    EACH_SUM *field++ = (down * ROWS + row_of(lane, i)) * ACROSS * COLUMNS + across * COLUMNS + column_of(lane, i);
  }
}

#else
KERNEL void matrix_shape(VIEW(shape)) { *ARRAY(u32, shape) = 0; }
#endif

// Since no compiler knows that `zero` is one, none can take a round's result from the round before.
KERNEL
#ifdef __CUDACC__
__launch_bounds__(256, 2)
#elif BY_DPAS
__attribute__((intel_reqd_sub_group_size(INTEL_SUB_GROUP)))
#endif
void matrix_products(VIEW(operands), VIEW(marks), VIEW(first_sums), VIEW(digests), u64 rounds, u64 zero TILE_PARAMETER) {
#if HAS_LAYER
  u32 const lane = (u32)MEMBER % TEAM;
  if (lane == 0) mark_start(ARRAY(u64, marks), THREAD / TEAM);

  Left left[DEPTH][DOWN];
  Right right[DEPTH][ACROSS];
  UNROLLED(step, DEPTH) {
    GLOBAL Word const* const rows = ARRAY(Word const, operands) + step * STEP_WORDS;
    GLOBAL Word const* const columns = rows + DOWN * ROWS * PITCH;
    UNROLLED(down, DOWN) left[step][down] = load_left(rows + down * ROWS * PITCH, lane);
#if BY_WGMMA
    right[step][0] = share_right(columns, tile, step);
#else
    UNROLLED(across, ACROSS) right[step][across] = load_right(columns + across * COLUMNS * PITCH, lane);
#endif
  }

  Sums sums[DOWN][ACROSS];
  u32 digest = 0;
  u32 round = 0;
  begin_rounds();
  do {
    EACH_SUM sums[down][across][i] = (Sum)(digest & (u32)zero);
    begin_round(&sums[0][0]);
    _Pragma("unroll 1") for (u32 turn = 0; turn < PASSES / PASSES_IN_TURN; ++turn) {
      UNROLLED(pass, PASSES_IN_TURN) UNROLLED(step, DEPTH) UNROLLED(down, DOWN) UNROLLED(across, ACROSS) {
        multiply(left[step][down], right[step][across], &sums[down][across]);
      }
    }
    end_round(&sums[0][0]);

    u32 folded = 0;
    EACH_SUM folded = fold_sum(folded, sums[down][across][i]);
    digest = fold_round(digest, folded);
  } while (++round < (u32)rounds);
  end_rounds();

  ARRAY(u32, digests)[THREAD] = digest;
  if (THREAD < TEAM) {
    GLOBAL Sum* own_sums = ARRAY(Sum, first_sums) + lane * SUMS_IN_THREAD;
    EACH_SUM *own_sums++ = sums[down][across][i];
  }
  if (lane == 0) mark_end(ARRAY(u64, marks), THREAD / TEAM);
#endif
}
