// The ways of tidying that the table's rows choose from.
#pragma once

#include "core/host/unloading/tidy.hpp"

namespace jarhost::host {

using TidyFunction = void(Tidying& tidying, const TidyRule& rule, Ref type);

// tidy_threads.cpp
TidyFunction run_shutdown_hooks;
TidyFunction stop_threads;
TidyFunction release_shared_threads;
TidyFunction remove_thread_groups;
TidyFunction cancel_delayed_tasks;

// defaults.cpp
TidyFunction restore_default;

// tidy_registries.cpp
TidyFunction purge_static;  // Takes the plugin's entries out of the collection or map in the rule's field.
TidyFunction clear_static;  // Empties the cache in the rule's field.
TidyFunction purge_system_properties;
TidyFunction restore_signal_handlers;
TidyFunction close_cached_jars;
TidyFunction remove_security_providers;
TidyFunction remove_zone_rules;
TidyFunction remove_image_providers;
TidyFunction flush_bean_info;
TidyFunction remove_class_values;
TidyFunction forget_adaptation;  // The method handles in the rule's field remember the last type they were adapted to.

// tidy_logging.cpp
TidyFunction tidy_loggers;

// tidy_mbeans.cpp
TidyFunction remove_mbeans;
TidyFunction remove_platform_listeners;

// How far from a registry's entry the plugin's object may be.
inline constexpr int kEntryDepth = 3;

// Returns how many entries it took out of a Collection or Map.
int purge(Tidying& tidying, const TidyRule& rule, Ref container, int depth);

}  // namespace jarhost::host
