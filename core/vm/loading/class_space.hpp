// The low memory that holds class records.
#pragma once

#include <cstddef>
#include <mutex>

#include "core/vm/base/values.hpp"

namespace jarhost::vm {

bool initialize_class_space();

// Zeroed; null when the space is full.
void* allocate_class_record(std::size_t size);
std::size_t class_record_size(const void* record);
void free_class_record(Class& type);

// Type profiles are not cleared when a class goes, so ask before using an id from one. The answer holds until the next
// safepoint. The address may have passed to another class, which is only a wrong profile.
bool is_live_class(ClassId id);

// Guards the subclass lists. Never held across a safepoint.
std::mutex& hierarchy_mutex();
// Enters a finished class in its superclass's list, and makes it live.
void publish_class(Class& type);

}  // namespace jarhost::vm
