// Through shared (local) memory and out again, a tile of two words a thread at a time.

FUNCTION void pass_through(GLOBAL u8 const* source, GLOBAL u8* target, u64 size, LOCAL uint4* tile, bool async) {
  u64 const start = GROUP * BLOCK * 32;
  u32 const bytes = (u32)(size - start < BLOCK * 32 ? size - start : BLOCK * 32);
  u32 const words = bytes / 16;
  GLOBAL uint4 const* const from = (GLOBAL uint4 const*)(source + start);
  GLOBAL uint4* const to = (GLOBAL uint4*)(target + start);
  u32 const first = (u32)MEMBER;
  u32 const second = first + (u32)BLOCK;

  if (async) {
    load_tile_async(tile, from, words);
  } else if (second < words) {
    uint4 const one = from[first];
    uint4 const two = from[second];
    tile[first] = one;
    tile[second] = two;
  } else if (first < words) {
    tile[first] = from[first];
  }
  for (u32 i = words * 16 + first; i < bytes; i += (u32)BLOCK) ((LOCAL u8*)tile)[i] = source[start + i];
  BARRIER();
  // Each word leaves by another thread than it came by, so the compiler can't keep it in a register.
  if (first < words) to[words - 1 - first] = tile[words - 1 - first];
  if (second < words) to[words - 1 - second] = tile[words - 1 - second];
  for (u32 i = words * 16 + first; i < bytes; i += (u32)BLOCK) target[start + i] = ((LOCAL u8*)tile)[i];
}

KERNEL void shared_plain(VIEW(source), VIEW(target), u64 size TILE_PARAMETER) {
  pass_through(AT(source), AT(target), size, tile, false);
}

KERNEL void shared_async(VIEW(source), VIEW(target), u64 size TILE_PARAMETER) {
  pass_through(AT(source), AT(target), size, tile, true);
}
