#include <nanobind/stl/string.h>

#include <ferry/error.hpp>

#include "bindings.hpp"
#include "measure/context.hpp"

namespace ferry::python {
namespace {

/// The classes are written in Python, where they can have two bases and a type checker sees them.
void raise(char const* name, Error const& error) {
  auto const type = nb::module_::import_("ferry._errors").attr(name);
  // A message may quote a file's name or content, which needn't be UTF-8.
  std::string_view const text = error.what();
  auto const message = nb::bytes(text.data(), text.size()).attr("decode")("utf-8", "replace");
  auto const* const driver_error = dynamic_cast<DriverError const*>(&error);
  auto const raised = driver_error != nullptr ? type(message, driver_error->status()) : type(message);
  PyErr_SetObject(type.ptr(), raised.ptr());
}

void translate(std::exception_ptr const& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (UsageError const& error) {
    raise("UsageError", error);
  } catch (NoDevice const& error) {
    raise("NoDevice", error);
  } catch (OutOfMemory const& error) {
    raise("OutOfMemory", error);
  } catch (Unsupported const& error) {
    raise("Unsupported", error);
  } catch (DriverError const& error) {
    raise("DriverError", error);
  } catch (Error const& error) {
    raise("Error", error);
  }
}

}  // namespace

}  // namespace ferry::python

NB_MODULE(_core, module) {
  using namespace ferry::python;
  // Devices are kept for the life of the process.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  await_threads_at_exit();
  module.attr("version") = ferry::version();
  bind_copies(module);
  bind_arrays(module);
  bind_alone(module);
  bind_dlpack(module);
  bind_measuring(module);
}
