// invokeBasic and the linkTo methods exist only as instructions. A method handle to one needs a method to run.
#pragma once

#include <string_view>

#include "core/vm/loading/class.hpp"

namespace jarhost::vm {

// A static method that passes its arguments on to `polymorphic`, called with `descriptor`, erased.
Method& basic_invoker(Thread& thread, const Method& polymorphic, std::string_view descriptor);

}  // namespace jarhost::vm
