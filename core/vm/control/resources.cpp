#include "core/vm/control/resources.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <array>

#include "core/vm/control/owner.hpp"
#include "core/vm/control/ownership.hpp"
#include "core/vm/heap/global_roots.hpp"
#include "core/vm/loading/lookup.hpp"
#include "core/vm/runtime/calls.hpp"
#include "core/vm/runtime/exceptions.hpp"

namespace jarhost::vm {
namespace {

struct ResourceKind {
  constexpr ResourceKind(const char* class_name, const char* closed, bool cleans_itself, const char* closer = "close",
                         const char* closer_descriptor = "()V")
      : name(class_name),
        type(class_name),
        closed_flag(closed),
        has_cleaner(cleans_itself),
        method(closer),
        descriptor(closer_descriptor) {}

  const char* name;
  KnownClass type;
  const char* closed_flag;  // A boolean field, or a path of fields to one, if it has any.
  bool has_cleaner;         // Else an instance that is dropped stays open, so it is held until it is closed.
  const char* method;
  const char* descriptor;
};

// The first that fits counts.
std::array resource_kinds{
    ResourceKind{"java/io/FileInputStream", "closed", true},
    ResourceKind{"java/io/FileOutputStream", "closed", true},
    ResourceKind{"java/io/RandomAccessFile", "closed", true},
    ResourceKind{"java/util/zip/ZipFile", "closeRequested", true},
    ResourceKind{"java/net/URLClassLoader", nullptr, true},
    ResourceKind{"java/net/SocketImpl", nullptr, true},
    ResourceKind{"sun/nio/ch/FileChannelImpl", "closed", true},
    ResourceKind{"java/nio/channels/spi/AbstractSelectableChannel", "closed", false},
    ResourceKind{"java/nio/channels/spi/AbstractSelector", "closed", false},
    ResourceKind{"sun/nio/ch/AsynchronousFileChannelImpl", "closed", false},
    ResourceKind{"sun/nio/ch/AsynchronousSocketChannelImpl", "closed", false},
    ResourceKind{"sun/nio/ch/AsynchronousServerSocketChannelImpl", "closed", false},
    ResourceKind{"sun/nio/ch/AsynchronousChannelGroupImpl", "terminateInitiated", false, "shutdownNow"},
    ResourceKind{"java/nio/file/FileSystem", nullptr, true},
    ResourceKind{"java/util/logging/FileHandler", nullptr, true},
    ResourceKind{"sun/nio/fs/AbstractWatchService", "closed", false},
    ResourceKind{"sun/nio/fs/UnixDirectoryStream", "isClosed", false},
    ResourceKind{"sun/nio/fs/UnixSecureDirectoryStream", "ds.isClosed", false},
    ResourceKind{"java/lang/ProcessImpl", "hasExited", false, "destroyForcibly", "()Ljava/lang/Process;"},
};

const Field* instance_field(const Class* type, std::string_view name) {
  for (; type != nullptr; type = type->super) {
    for (const Field& field : type->fields) {
      if (field.name == name && !field.is_static()) return &field;
    }
  }
  return nullptr;
}

bool is_flag_set(Object* object, const Class& type, std::string_view path) {
  const std::size_t dot = path.find('.');
  const Field* field = instance_field(&type, path.substr(0, dot));
  if (field == nullptr) return false;
  if (dot == std::string_view::npos) return object->at<u8>(field->offset) != 0;
  Object* next = object->ref_at(field->offset);
  return next != nullptr && is_flag_set(next, next->type(), path.substr(dot + 1));
}

// The nearest class that is the JDK's or the embedder's: a plugin's own overrides can no longer run.
const Class& shared_class_of(Object* object) {
  const Class* type = &object->type();
  while (type->home->owner != nullptr) type = type->super;
  return *type;
}

bool may_be_open(const OwnedObject& resource) {
  Object* object = decode(*resource.cell);
  if (object == nullptr) return false;
  ResourceKind& kind = resource_kinds[resource.kind];
  return kind.closed_flag == nullptr || !is_flag_set(object, *kind.type.if_loaded(), kind.closed_flag);
}

enum class Descriptor { None, Standard, Closed, Open };

Descriptor descriptor_of(Object* object) {
  static KnownField<i32> number{"java/io/FileDescriptor", "fd"};
  const Field* field = instance_field(&shared_class_of(object), "fd");
  if (field == nullptr || field->descriptor != "Ljava/io/FileDescriptor;") return Descriptor::None;
  Object* descriptor = object->ref_at(field->offset);
  if (descriptor == nullptr || number.get(descriptor) < 0) return Descriptor::Closed;
  return number.get(descriptor) <= 2 ? Descriptor::Standard : Descriptor::Open;
}

bool close_resource(Thread& thread, const OwnedObject& resource) {
  if (!may_be_open(resource)) return false;
  Object* object = decode(*resource.cell);
  const Descriptor descriptor = descriptor_of(object);
  if (descriptor == Descriptor::Standard || descriptor == Descriptor::Closed) return false;
  const ResourceKind& kind = resource_kinds[resource.kind];
  Method* closer = find_method(shared_class_of(object), kind.method, kind.descriptor);
  if (closer == nullptr || closer->is(kAccAbstract)) return false;
  const Slot receiver = to_slot(object);
  invoke_leaving_exception(thread, *closer, &receiver);
  return thread.take_exception() == nullptr;  // A constructor that failed leaves an object that cannot be closed.
}

std::vector<OwnedObject> take_resources(Owner& owner) {
  const std::lock_guard lock{owner.mutex};
  return owner.resources.take();
}

}  // namespace

bool is_resource_class(std::string_view name) {
  return std::ranges::any_of(resource_kinds, [&](const ResourceKind& kind) { return name == kind.name; });
}

void note_resource(Owner& owner, Object* object) {
  auto* kind = std::ranges::find_if(resource_kinds, [&](ResourceKind& each) { return each.type.has_instance(object); });
  if (kind == resource_kinds.end()) return;
  const std::lock_guard lock{owner.mutex};
  Ref* cell = kind->has_cleaner ? new_weak_root(object) : new_global_root(object);
  owner.resources.add({cell, static_cast<u8>(kind - resource_kinds.begin())}, may_be_open);
}

void check_descriptor_share(Thread& thread, Owner& owner, Object* object) {
  static const std::size_t share = [] {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_cur / 2;
  }();
  {
    const std::lock_guard lock{owner.mutex};
    if (owner.resources.all().size() < share || descriptor_of(object) == Descriptor::None) return;
    owner.resources.keep_only(may_be_open);
    const auto is_open = [](const OwnedObject& each) { return descriptor_of(decode(*each.cell)) == Descriptor::Open; };
    if (static_cast<std::size_t>(std::ranges::count_if(owner.resources.all(), is_open)) < share) return;
  }
  if (is_in_shared_initializer(thread)) return;
  raise(thread, JavaError::IllegalState,
        fmt::format("plugin '{}' has {} files and sockets open, half of what the process may have (ulimit -n)",
                    owner.name, share));
}

void claim_blocking_sockets(Owner& owner, Thread& blocked) {
  static KnownClass socket{"sun/nio/ch/NioSocketImpl"};
  visit_thread_roots(blocked, [&](Ref& cell) {
    if (socket.has_instance(decode(cell))) note_resource(owner, decode(cell));
  });
}

// The oldest first, since its constructor may have made the newer ones, and it knows best how to close them.
u32 close_resources(Thread& thread, Owner& owner) {
  u32 closed = 0;
  for (const OwnedObject& resource : take_resources(owner)) {
    closed += close_resource(thread, resource) ? 1 : 0;
    resource.free();
  }
  return closed;
}

}  // namespace jarhost::vm
