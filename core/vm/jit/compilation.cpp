#include "core/vm/jit/compilation.hpp"

#include <algorithm>

#include "core/vm/jit/policy.hpp"
#include "core/vm/loading/class_space.hpp"
#include "core/vm/loading/loader.hpp"
#include "core/vm/runtime/safepoint.hpp"

namespace jarhost::vm::jit {
namespace {

// Changed in Java state, so a stopped world may read it as it is.
std::mutex ongoing_mutex;
std::vector<Compilation*>& ongoing_compilations = *new std::vector<Compilation*>;

}  // namespace

Compilation::Compilation(Thread& compiling_thread, Code& code, LoopInsn* entry_loop, Tier wanted, bool background)
    : thread(compiling_thread),
      root(code),
      loop(entry_loop),
      tier(wanted),
      is_cautious(must_be_cautious(history_of(code))),
      in_background_(background) {
  classes_.push_back(code.method->holder);
  metadata_mutex_.lock();
  const std::lock_guard lock{ongoing_mutex};
  ongoing_compilations.push_back(this);
}

Compilation::~Compilation() {
  metadata_mutex_.unlock();
  if (in_background_ && heap_depth_ == 0) leave_native(thread);
  const std::lock_guard lock{ongoing_mutex};
  std::erase(ongoing_compilations, this);
}

void Compilation::leave_heap() {
  if (--heap_depth_ == 0 && in_background_) enter_native(thread);
}

void Compilation::enter_heap() {
  if (heap_depth_++ != 0 || !in_background_) return;
  metadata_mutex_.unlock();
  leave_native(thread);
  metadata_mutex_.lock();
  if (is_abandoned_) throw Abandoned{"a class was unloaded", true};
}

Class& Compilation::use(Class& type) {
  if (type.home->permanent) return type;
  if (type.home->revoked) throw Abandoned{"a class is revoked"};
  if (std::ranges::find(classes_, type.home, &Class::home) == classes_.end()) classes_.push_back(&type);
  return type;
}

Class* Compilation::profiled_class(ClassId id) {
  if (id == ClassId::None) return nullptr;
  const HeapAccess heap{*this};
  if (!is_live_class(id)) return nullptr;
  Class& type = *class_at(id);
  if (is_cautious && !type.loader->permanent && type.loader != root.method->holder->loader) return nullptr;
  const bool has_instances = type.is_array() || !type.is(kAccAbstract | kAccInterface);
  return has_instances && !type.home->revoked ? &use(type) : nullptr;
}

Node* Compilation::make(Opcode op, Kind kind, std::span<Node* const> inputs) {
  Node* node = zone.make<Node>();
  node->op = op;
  node->kind = kind;
  node->id = graph.node_count++;
  node->inputs = zone.uninitialized<Node*>(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) node->inputs[i] = inputs[i];
  return node;
}

Node* Compilation::constant(Kind kind, i64 bits) {
  if (size_of(kind) != 8) bits = static_cast<i32>(bits);
  ConstantEntry*& bucket = constants_[(static_cast<u64>(bits) + static_cast<u8>(kind)) * 0x9e37'79b9'7f4a'7c15 >> 57];
  for (const ConstantEntry* entry = bucket; entry != nullptr; entry = entry->next) {
    if (entry->node->value == bits && entry->node->kind == kind) return entry->node;
  }
  Node* node = make(Opcode::Constant, kind);
  node->value = bits;
  if (kind == Kind::Int) node->type.min = node->type.max = static_cast<i32>(bits);
  bucket = zone.make<ConstantEntry>(node, bucket);
  return node;
}

Node* Compilation::object_constant(Object* object) {
  if (object == nullptr) return constant(Kind::Reference, 0);
  for (Node* node : objects_) {
    if (decode(*node->cell) == object) return node;
  }
  Class& type = object->type();
  Class& named = type.layout == Layout::Mirror ? class_of_mirror(object) : type;
  if (named.home->revoked) return nullptr;
  use(named);
  Node* node = make(Opcode::Object, Kind::Reference);
  node->cell = zone.make<Ref>(encode(object));
  node->type = {.klass = &type, .exact = true, .non_null = true};
  return objects_.emplace_back(node);
}

Node* Compilation::mirror_of(Class& type) {
  use(type);
  const HeapAccess heap{*this};
  return object_constant(type.mirror());
}

Node* Compilation::read(const Ref* cell) {
  const HeapAccess heap{*this};
  return object_constant(decode(*cell));
}

Node* Compilation::read(Node* object, i64 offset, Kind kind) {
  const HeapAccess heap{*this};
  const Slot value = decode(*object->cell)->load(offset, kind);
  if (kind == Kind::Reference) return object_constant(from_slot<Object*>(value));
  return constant(widened(kind), static_cast<i64>(value));
}

bool Compilation::uses_any(std::span<Loader* const> loaders) const {
  return std::ranges::any_of(classes_, [&](Class* type) { return std::ranges::count(loaders, type->home) != 0; });
}

void Compilation::visit_roots(RootVisitor visit) {
  for (const Compilation* unit : ongoing_compilations) {
    for (Node* node : unit->objects_) visit(*node->cell);
  }
}

void Compilation::abandon_users_of(std::span<Loader* const> loaders) {
  for (Compilation* unit : ongoing_compilations) {
    if (unit->is_sealed_ && !unit->uses_any(loaders)) continue;
    const std::lock_guard waits_for_heap{unit->metadata_mutex_};
    if (!unit->uses_any(loaders)) continue;
    unit->is_abandoned_ = true;
    unit->classes_.clear();
    unit->objects_.clear();
  }
}

}  // namespace jarhost::vm::jit
