// The methods that wait for code, and the threads that compile them.
#pragma once

#include <string>

#include "core/vm/jit/history.hpp"
#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm::jit {

// Requests before this are dropped. Threads start with the first one after it.
void open_compile_queue();

// In Java state; reaches no safepoint. Asking again for what is waiting moves it forward.
void request_compilation(Thread& thread, Code& code, LoopInsn* loop, Tier tier);

// "java/lang/String.length"
std::string name_of(const Code& code);

}  // namespace jarhost::vm::jit
