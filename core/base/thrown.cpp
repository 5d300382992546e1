#include "base/thrown.hpp"

#include <cxxabi.h>
#include <exception>
#include <typeinfo>

#include <boost/core/demangle.hpp>

namespace ferry {

std::string describe_thrown() {
  // It is no C++ exception: the thread is being cancelled, or another language is unwinding it.
  if (!std::current_exception()) throw;
  try {
    throw;
  } catch (std::exception const& error) {
    return error.what();
  } catch (std::string const& text) {
    return text;
  } catch (char const* text) {
    return text != nullptr ? text : "a null pointer was thrown";
  } catch (...) {
    auto const type = boost::core::demangle(abi::__cxa_current_exception_type()->name());
    return "a value of type '" + type + "' was thrown, which is no std::exception";
  }
}

}  // namespace ferry
