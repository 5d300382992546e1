// The dynamic linker's side of `ferry boost`: see rtld-audit(7). It sees each lookup of a symbol in CUDA's driver,
// whether the program was linked to that or uses dlsym, as every CUDA runtime does.

#include <link.h>

#include "audit/stand_ins.hpp"

namespace {

enum Library : uintptr_t { other, driver, boost };

Library library_at(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  if (path.starts_with("libcuda.so")) return driver;
  return path == "libferry_boost.so" ? boost : other;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-non-const-parameter): link.h's
extern "C" {

unsigned la_version(unsigned /*version*/) { return 1; }

unsigned la_objopen(link_map* map, Lmid_t space, uintptr_t* cookie) {
  // Boost's library sees no driver that dlmopen has loaded apart.
  *cookie = space == LM_ID_BASE ? library_at(map->l_name) : other;
  return *cookie == other ? LA_FLG_BINDFROM : LA_FLG_BINDTO;
}

uintptr_t la_symbind64(Elf64_Sym* symbol, unsigned /*index*/, uintptr_t* from, uintptr_t* to, unsigned* /*flags*/,
                       char const* name) {
  using namespace ferry::trace;
  auto* const own = reinterpret_cast<void*>(symbol->st_value);  // NOLINT(performance-no-int-to-ptr)
  if (*to == driver && *from == other) return reinterpret_cast<uintptr_t>(stand_in_for(name, own));
  if (*to != boost || std::string_view(name) != reroute_name) return symbol->st_value;
  reroute = reinterpret_cast<Reroute*>(own);
  return reinterpret_cast<uintptr_t>(&reroute);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-non-const-parameter)
