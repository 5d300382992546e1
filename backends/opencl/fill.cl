// For where the runtime's own fill can't be trusted: see quirks.hpp.
KERNEL void fill_bytes(VIEW(target), u64 size, u64 value) {
  for (u64 i = THREAD; i < size; i += GROUPS * BLOCK) AT(target)[i] = (u8)value;
}
