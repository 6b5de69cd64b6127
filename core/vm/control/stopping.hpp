// Getting every thread out of a stopped owner's code. A thread that has such frames, or is the owner's, is doomed: it
// runs interpreted, and at each poll and blocking call it decides for itself whether it is safe to throw there. It
// stays doomed until no such frame is left, however often the exception is swallowed.
#pragma once

#include "core/vm/include/vm_control.hpp"
#include "core/vm/interpreter/code.hpp"
#include "core/vm/runtime/async_exceptions.hpp"
#include "core/vm/runtime/frames.hpp"

namespace jarhost::vm {

// Before the first owner is made.
void prepare_for_stops(Thread& thread);

// Stops the world. Closes entry to the owner's methods and dooms threads. May be repeated; the first reason stays.
// Returns how many threads must still end or unwind.
u32 stop_owner(Thread& thread, Owner& owner, StopReason reason);

// Whether the thread, which is the calling one or stopped, is the owner's or has a frame of its code.
bool is_bound_to(Thread& thread, const Owner& owner);

// For a method whose class's home is revoked: raises, unless that would ruin a class that everyone shares.
void refuse_entry(Thread& thread, const Method& method);

// These two are for a thread whose `doom` is set. The first is its poll, and may raise.
void face_doom(Thread& thread, Poll poll);
// Whether the unwinder may use a handler of the top frame. It may replace the pending exception.
bool doomed_thread_may_catch(Thread& thread, const Method& method, const CatchEntry& entry);

// For a thread that is about to end. True if it was doomed, when no one wants to hear of its exception.
bool lift_doom(Thread& thread);

}  // namespace jarhost::vm
