// Each copies `count` floats that start `offset` floats into the source.

KERNEL void floats_global(VIEW(source), VIEW(target), u64 count, u64 offset) {
  u64 const i = THREAD;
  if (i < count) ((GLOBAL float*)AT(target))[i] = ((GLOBAL float const*)AT(source))[i + offset];
}

#ifdef TEXTURE

KERNEL void floats_texture(TEXTURE source, VIEW(target), u64 count, u64 offset) {
  u64 const i = THREAD;
  if (i < count) ((GLOBAL float*)AT(target))[i] = fetch(source, (int)(i + offset));
}

// Four fetches a thread, all in flight before the first store.
KERNEL void floats_texture_wide(TEXTURE source, VIEW(target), u64 count, u64 offset) {
  GLOBAL float* const out = (GLOBAL float*)AT(target);
  u64 const first = THREAD * 4;
  int const at = (int)(first + offset);
  if (first + 4 <= count) {
    *(GLOBAL float4*)(out + first) =
        FLOATS(fetch(source, at), fetch(source, at + 1), fetch(source, at + 2), fetch(source, at + 3));
  } else {
    for (u64 i = first; i < count; ++i) out[i] = fetch(source, (int)(i + offset));
  }
}

#endif
