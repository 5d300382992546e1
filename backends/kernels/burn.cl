// Kernels of the burn-in. They follow memory.cl, whose `stir` they use. suites/burn_in/pattern.hpp is their host side.

// Every byte differs from that of the 255 rounds before, so one that a copy leaves out is never right by chance.
FUNCTION uint4 burn_word(u64 index, u32 round) {
  u32 const first = (u32)index * 4;
  u32 const mask = (round & 255) * 0x01010101U;
  return WORD(stir(first, 0) ^ mask, stir(first, 1) ^ mask, stir(first, 2) ^ mask, stir(first, 3) ^ mask);
}

KERNEL void memory_burn_write(VIEW(target), u64 count, u64 round) {
  if (THREAD < count) ARRAY(uint4, target)[THREAD] = burn_word(THREAD, (u32)round);
}

// Each thread adds the number of its words that are right to its own count.
KERNEL void memory_burn_check(VIEW(words), VIEW(counts), u64 count, u64 round) {
  u64 const turns = count / (GROUPS * BLOCK);
  u64 const longer = count % (GROUPS * BLOCK);
  u64 const own_turns = turns + (THREAD < longer ? 1 : 0);
  u64 const start = START;
  u32 right = 0;
#pragma unroll 4
  for (u64 turn = 0; turn < own_turns; ++turn) {
    u64 const i = start + turn * STEP;
    uint4 const found = ARRAY(uint4 const, words)[i];
    uint4 const expected = burn_word(i, (u32)round);
    u32 const wrong = (found.x ^ expected.x) | (found.y ^ expected.y) | (found.z ^ expected.z) | (found.w ^ expected.w);
    right += wrong == 0 ? 1 : 0;
  }
  ARRAY(u32, counts)[THREAD] += right;
}
