// Lambdas and string concatenations, linked without java.lang.invoke. The JDK's bootstrap methods would load some
// two hundred classes first, and spend most of a millisecond on each site, which every newly loaded plugin would pay.
#pragma once

#include <optional>

#include "core/vm/classfile/attributes.hpp"
#include "core/vm/jdk/generated/class_writer.hpp"
#include "core/vm/jdk/method_handles.hpp"

namespace jarhost::vm {

// Empty for any site but the plain forms that compilers write, and for any that is in error: those are the JDK's.
std::optional<LinkedCall> link_call_site_directly(Thread& thread, Class& from, u16 index);

// Its cases.
std::optional<LinkedCall> link_serializable_lambda(Thread& thread, Class& from, const DynamicRef& site,
                                                   IndexList arguments);
std::optional<LinkedCall> link_lambda(Thread& thread, Class& from, const DynamicRef& site, IndexList arguments);
std::optional<LinkedCall> link_concatenation(Thread& thread, Class& from, const DynamicRef& site, IndexList arguments);

// A hidden class in the nest of `from`, which lives as long as its loader.
Class& define_beside(Thread& thread, Class& from, const ClassWriter& writer);

}  // namespace jarhost::vm
