// java.lang.String from and to C++ text, which is modified UTF-8.
#pragma once

#include <string>
#include <string_view>

#include "core/vm/jdk/known.hpp"

namespace jarhost::vm {

inline KnownField<Array*> string_value{"java/lang/String", "value"};
inline KnownField<i8> string_coder{"java/lang/String", "coder"};  // 0 for Latin-1, 1 for UTF-16.

inline i32 string_length(Object* string) { return string_value.get(string)->length >> string_coder.get(string); }

// The text must not lie in the Java heap.
Object* new_string(Thread& thread, std::string_view text);
Object* new_string(Thread& thread, std::u16string_view units);
Object* new_interned_string(Thread& thread, std::string_view text);

std::string to_utf8(Object* string);
std::u16string to_utf16(Object* string);

}  // namespace jarhost::vm
