// A little of the heap, put by for the moment when a plugin has filled the rest: unloading it takes a thread and a
// few objects. Only a stock JVM needs this.
#pragma once

namespace jarhost::host {

void keep_heap_reserve();  // Does nothing if the heap has no room for it.
void release_heap_reserve();

}  // namespace jarhost::host
