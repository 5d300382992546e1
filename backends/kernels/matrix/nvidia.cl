// What NVIDIA's mma.sync and wgmma share. The PTX manual has their layouts, under "Matrix Fragments".

#if BY_MMA || BY_WGMMA

#if BY_WGMMA
enum { TEAM = 128, ROWS = 64, COLUMNS = 128, STEP_WORDS = 8, SUMS = 64, DOWN = 1, ACROSS = 1, DEPTH = 4 };
#else
enum { TEAM = 32, ROWS = 16, COLUMNS = 8, STEP_WORDS = 8, SUMS = 4, DOWN = 2, ACROSS = 2, DEPTH = 2 };
#endif

typedef Sum Sums[SUMS];

typedef struct {
  Word at[4];
} Left;

// A warp has 16 rows, and each four of its threads share two of them.
INLINE u32 upper_row_of(u32 lane) { return lane / 32 * 16 + lane % 32 / 4; }

INLINE Left load_left(GLOBAL Word const* rows, u32 lane) {
  GLOBAL Word const* const upper = rows + upper_row_of(lane) * PITCH + lane % 4;
  GLOBAL Word const* const lower = upper + 8 * PITCH;
  Left const left = {{upper[0], lower[0], upper[4], lower[4]}};
  return left;
}

INLINE u32 row_of(u32 lane, u32 sum) { return upper_row_of(lane) + sum % 4 / 2 * 8; }
INLINE u32 column_of(u32 lane, u32 sum) { return sum / 4 * 8 + lane % 4 * 2 + sum % 2; }

#endif
