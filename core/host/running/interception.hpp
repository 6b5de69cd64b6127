#pragma once

#include "core/host/logs/log_book.hpp"

namespace jarhost::host {

// Sends System.out, System.err and java.util.logging to the log of the plugin that writes.
void intercept_output(LogBook& book);

// Turns System.exit and Runtime.halt into an exception, before any shutdown hook runs.
void intercept_exit();

// Has the system properties remember who stores objects in them. After intercept_output.
void intercept_properties();

}  // namespace jarhost::host
