// What the built-in JVM does that no stock JVM can: own, measure, limit, stop and revoke. This is the only header of
// core/vm that an embedder may include. Ask for the table with GetEnv(&table, kVmControlVersion), on an attached
// thread; a stock JVM answers JNI_EVERSION.
#pragma once

#include <jni.h>

#include <cstdint>

namespace jarhost::vm {

inline constexpr jint kVmControlVersion = 0x0a48'0001;

// One load of one plugin: its loader, and the loaders, threads, pools, files and sockets that its code makes.
struct Owner;

struct OwnerLimits {
  // Live objects and metadata; 0 means a quarter of the heap. An owner found above it is stopped, and one array that is
  // larger gets an OutOfMemoryError.
  std::uint64_t memory_bytes = 0;
  // Thread.start beyond it gets an OutOfMemoryError that names the limit.
  std::uint32_t threads = 0;
};

enum class StopReason : std::int32_t { None, Requested, MemoryLimit, HeapFull };

struct OwnerAccount {
  // Of its own threads, ended ones too. The embedder adds what it spends on threads that it lends.
  std::uint64_t cpu_nanos = 0;
  std::uint64_t allocated_bytes = 0;
  // As the last full collection found them. Once the owner is revoked, these are its husks.
  std::uint64_t live_bytes = 0;
  std::uint64_t live_objects = 0;
  std::uint64_t metadata_bytes = 0;
  std::uint64_t memory_limit = 0;
  std::uint32_t classes = 0;
  std::uint32_t loaders = 0;  // 0 once the collector has taken all that was left.
  std::uint32_t threads = 0;
};

// Totals over all calls of revoke.
struct Revocation {
  bool complete = false;  // Else a thread is stuck in native code: the owner is draining, so ask again later.
  std::uint32_t threads_stopped = 0;
  std::uint32_t threads_stuck = 0;
  std::uint32_t resources_closed = 0;  // Files, sockets and selectors.
  std::uint32_t libraries_unloaded = 0;
  std::uint32_t classes = 0;
  std::uint64_t freed_bytes = 0;  // Of the method area.
};

// None of these leaves an exception pending, and any thread may call them.
struct VmControl {
  bool revokes;  // False with -Xjarhost:no-revocation; then only the collector unloads, and revoke must not be called.

  // Before the loader defines its first class. The owner does not keep the loader alive. `name` is for messages.
  Owner* (*own)(JNIEnv* env, jobject class_loader, const char* name, OwnerLimits limits);
  // The embedder's last use of the owner.
  void (*release)(Owner* owner);

  OwnerAccount (*account)(JNIEnv* env, Owner* owner);
  // These two cost a few loads. The JVM stops an owner by itself for memory, so look after a failed call and on a
  // timer.
  StopReason (*stop_reason)(const Owner* owner);
  std::uint64_t (*allocated_by_this_thread)(JNIEnv* env);

  // Whose a started java.lang.Thread is. Null for the JDK's and the embedder's, whatever their context loader.
  Owner* (*owner_of_thread)(JNIEnv* env, jobject thread);

  // For good: its methods can no longer be entered, its threads end, and every other thread unwinds out of its frames,
  // skipping its handlers, and meets an IllegalStateException there. Closes its files and sockets, which frees the
  // threads that are blocked on them. Does not wait, and gives no grace: interrupt first.
  void (*stop)(JNIEnv* env, Owner* owner);
  // Stops it, waits up to `patience_millis` for its code to be left, unloads its JNI libraries, and frees its code and
  // statics. Instances that others still hold become husks. Call it with none of the owner's frames on the stack.
  Revocation (*revoke)(JNIEnv* env, Owner* owner, std::uint32_t patience_millis);
  // Whether a full collection now would be short, or free much of the heap. `most_garbage` is what the owners that were
  // revoked since the last one have allocated in all.
  bool (*is_collection_worthwhile)(JNIEnv* env, std::uint64_t most_garbage);
};

}  // namespace jarhost::vm
