// Kernels that look for wrong bits in memory. suites/sweeps/sweeper.cpp and suites/units/shared_memory.cpp are the
// host's sides.

enum { NOTHING, BY_ADDRESS, PLAIN, WALKING, EVERY_TWENTIETH };

// Of the eight bytes with the number `place`. It is the twin of Pattern::at.
FUNCTION u64 pattern_at(u64 place, u32 kind, u64 seed, u64 flip) {
  if (kind == BY_ADDRESS) {
    u64 const spread = (place + seed) * 0x9E3779B97F4A7C15UL;
    return spread ^ spread >> 32 ^ flip;
  }
  if (kind == WALKING) return (u64)1 << ((u32)(place + seed) & 63) ^ flip;
  if (kind == EVERY_TWENTIETH) return (u32)(place / 2 + seed) % 20 == 0 ? ~flip : flip;
  return flip;
}

FUNCTION ulong2 pair_of(u64 first, u64 second) {
  ulong2 pair;
  pair.x = first;
  pair.y = second;
  return pair;
}

enum { PAIRS_IN_THREAD = 4, FAULT_SLOTS = 256 };

#define EACH_PAIR _Pragma("unroll") for (u32 turn = 0; turn < PAIRS_IN_THREAD; ++turn)
#define PAIRS_OF(kind)                                                                         \
  EACH_PAIR {                                                                                  \
    u64 const own = place + 2 * turn * BLOCK;                                                  \
    pairs[turn] = pair_of(pattern_at(own, kind, seed, flip), pattern_at(own + 1, kind, seed, flip)); \
  }

// A thread's pairs, from `place` on. With a choice for each pair, the sweep would be slower than the memory.
FUNCTION void pairs_at(u64 place, u32 kind, u64 seed, u64 flip, ulong2* pairs) {
  if (kind == BY_ADDRESS) {
    PAIRS_OF(BY_ADDRESS)
  } else {
    PAIRS_OF(kind)
  }
}

// Checks that the memory holds the old pattern, and writes the new one. A fault is a place and its wrong bits. Each
// group counts its launches, so that one which is left out shows.
KERNEL void test_sweep(VIEW(memory), VIEW(tallies), VIEW(faults), u64 first_place, u64 downwards, u64 old_kind,
                       u64 old_seed, u64 old_flip, u64 new_kind, u64 new_seed, u64 new_flip) {
  u64 const group = downwards != 0 ? GROUPS - 1 - GROUP : GROUP;
  u64 const first = group * BLOCK * PAIRS_IN_THREAD + MEMBER;
  u64 const place = first_place + 2 * first;
  GLOBAL ulong2* const pairs = ARRAY(ulong2, memory) + first;
  u32 const tally = MEMBER == 0 ? ARRAY(u32, tallies)[group] : 0;
  ulong2 pattern[PAIRS_IN_THREAD];

  if (old_kind != NOTHING) {
    ulong2 found[PAIRS_IN_THREAD];
    EACH_PAIR found[turn] = pairs[turn * BLOCK];
    pairs_at(place, (u32)old_kind, old_seed, old_flip, pattern);
    EACH_PAIR {
      u64 const low = found[turn].x ^ pattern[turn].x, high = found[turn].y ^ pattern[turn].y;
      if ((low | high) == 0) continue;
      u64 const own = place + 2 * turn * BLOCK;
      ARRAY(ulong2, faults)[group % FAULT_SLOTS] = low != 0 ? pair_of(own, low) : pair_of(own + 1, high);
    }
  }
  if (new_kind != NOTHING) {
    pairs_at(place, (u32)new_kind, new_seed, new_flip, pattern);
    EACH_PAIR {
      ulong2 const next = pattern[turn];
      if (new_kind != EVERY_TWENTIETH || next.x == new_flip) pairs[turn * BLOCK] = next;
    }
  }
  if (MEMBER == 0) ARRAY(u32, tallies)[group] = tally + 1;
}

// Each thread leaves a fault, or else the number of words that it has checked and no wrong bit.
KERNEL void test_shared(VIEW(seed), VIEW(marks), VIEW(outcomes), u64 count, u64 rounds TILE_PARAMETER) {
  MARK_GROUPS_START(marks);
  LOCAL u64* const words = (LOCAL u64*)tile;
  u64 checked = 0, wrong_place = 0, wrong_bits = 0;
  for (u32 pass = 0; pass < 2 * (u32)rounds; ++pass) {
    u64 const own_seed = *ARRAY(u64 const, seed) + pass / 2 * count;
    u64 const flip = pass % 2 == 0 ? 0 : ~(u64)0;
    for (u32 i = (u32)MEMBER; i < (u32)count; i += (u32)BLOCK) words[i] = pattern_at(i, BY_ADDRESS, own_seed, flip);
    BARRIER();
    // By another thread than wrote it, so that the compiler can't keep it in a register.
    for (u32 i = (u32)(BLOCK - 1 - MEMBER); i < (u32)count; i += (u32)BLOCK) {
      u64 const wrong = words[i] ^ pattern_at(i, BY_ADDRESS, own_seed, flip);
      ++checked;
      wrong_place = wrong != 0 ? i : wrong_place;
      wrong_bits = wrong != 0 ? wrong : wrong_bits;
    }
    BARRIER();
  }
  ARRAY(ulong2, outcomes)[THREAD] = pair_of(wrong_bits != 0 ? wrong_place : checked, wrong_bits);
  MARK_GROUPS_END(marks);
}
