// Load elimination: each block ends with a short list of the places whose contents are known.
#include <algorithm>

#include "core/vm/jit/ir/emitter.hpp"

namespace jarhost::vm::jit {

struct KnownMemory {
  std::span<const Emitter::Remembered> entries;
};

namespace {

AliasSet elements_of(Kind kind) { return AliasSet{1} << static_cast<u8>(kind == Kind::Boolean ? Kind::Byte : kind); }

bool is_same_place(const Address& a, const Address& b) {
  return a.base == b.base && a.offset == b.offset && a.index == b.index && a.kind == b.kind && a.shift == b.shift;
}

bool is_older_than_any_new(const Node* node) { return node->op == Opcode::Parameter || node->op == Opcode::Object; }

bool are_different_objects(const Node* a, const Node* b) {
  if (a == b) return false;
  if (is_allocation(b)) std::swap(a, b);
  return is_allocation(a) ? is_allocation(b) || is_older_than_any_new(b)
                          : a->op == Opcode::Object && b->op == Opcode::Object;
}

bool may_be_same_place(const Address& a, const Address& b) {
  if (a.field != b.field || alias_set(a) != alias_set(b) || are_different_objects(a.base, b.base)) return false;
  return a.index != b.index || a.offset == b.offset;
}

}  // namespace

Address Address::of(const Node& access) {
  const bool compares = access.op == Opcode::CompareAndSwap || access.op == Opcode::CompareAndExchange;
  const std::span<Node*> inputs = access.inputs.subspan(access.op == Opcode::Load ? 0 : compares ? 2 : 1);
  return {inputs[0],   inputs.size() > 1 ? inputs[1] : nullptr, access.value, access.access, access.flags, access.field,
          access.shift};
}

AliasSet alias_set(const Address& address) {
  constexpr unsigned kElementSets = 10;
  if ((address.flags & kRaw) != 0) return (address.flags & kElement) != 0 ? elements_of(Kind::Byte) : kAllMemory;
  if ((address.flags & kElement) != 0) return elements_of(address.kind);
  if (address.field == nullptr) return 0;
  return AliasSet{1} << (kElementSets +
                         reinterpret_cast<std::uintptr_t>(address.field) / sizeof(Field) % (64 - kElementSets));
}

AliasSet written_by(const Node& node) {
  switch (node.op) {
    case Opcode::Store: return alias_set(Address::of(node));
    case Opcode::Load: return node.has(kOrdered) && !node.has(kRaw) ? kAllMemory : 0;
    case Opcode::ArrayCopy: return elements_of(node.access);
    case Opcode::CallLeaf: return node.has(kReadsOnly | kImmutable) ? 0 : kAllMemory;
    case Opcode::MonitorExit:
    case Opcode::KeepAlive:
    case Opcode::Count:
    case Opcode::Anchor:
    case Opcode::Poll:
    case Opcode::Guard:
    case Opcode::Catch: return 0;
    default: return node.is(kEffect) ? kAllMemory : 0;
  }
}

Node* Emitter::access(Opcode op, Kind kind, const Address& address, std::initializer_list<Node*> operands) {
  Node* inputs[4];
  Node** end = std::ranges::copy(operands, inputs).out;
  *end++ = address.base;
  i64 offset = address.offset;
  if (Node* index = address.index) {
    const i64 fixed = index->is_constant() ? offset + (index->value << address.shift) : -1;
    if (fixed >= 0 && fixed <= INT32_MAX && (address.flags & kMirror) == 0) {
      offset = fixed;
    } else {
      *end++ = index;
    }
  }
  Node* node = unit_.make(op, kind, std::span{inputs, end});
  node->value = offset;
  node->access = address.kind;
  node->shift = end == inputs + operands.size() + 1 ? 0 : address.shift;
  node->field = address.field;
  node->flags = address.flags;
  if (op != Opcode::Load && address.kind == Kind::Reference && address.base != null_ && operands.end()[-1] != null_) {
    node->flags |= kBarrier;
  }
  if (op == Opcode::Load) node->type = range_of(address.kind);
  return node;
}

Node* Emitter::fold_constant_load(const Address& address) {
  if ((address.flags & kMirror) != 0) {
    return address.index->is_constant() ? unit_.mirror_of(*class_constant_of(address.index)) : nullptr;
  }
  if (address.base->has(kMirror) && address.offset == kMirrorClassOffset && (address.flags & kImmutable) != 0) {
    return address.base->in(1);
  }
  Node* base = address.base;
  if (base->op != Opcode::Object || address.index != nullptr) return nullptr;
  const Class& type = *base->type.klass;
  u8 dimensions = 0;
  if ((address.flags & kElement) != 0) {
    if (base->shift == 0 || !type.is_array() || type.kind != address.kind || address.offset < kArrayDataOffset)
      return nullptr;
    if ((address.offset - kArrayDataOffset) >> type.element_shift >= length_of(base)->value) return nullptr;
    dimensions = base->shift - 1;
  } else if ((address.flags & (kFinal | kImmutable | kStableValue)) == 0) {
    return nullptr;
  } else if (const Field* field = address.field) {
    if (!field->is_static() && !type.is_subtype_of(*field->holder)) return nullptr;
    if (field->has(kStable)) dimensions = static_cast<u8>(field->descriptor.find_first_not_of('['));
  }
  Node* value = unit_.read(base, address.offset, address.kind);
  if (value == nullptr || (value->is_constant(0) && (address.flags & kImmutable) == 0)) return nullptr;
  if (value->op == Opcode::Object) value->shift = std::max(value->shift, dimensions);
  return value;
}

Node* Emitter::add_load(Node* node) {
  const Address address = Address::of(*node);
  if (address.index != nullptr && address.index->is_constant()) {
    Node* simpler = access(Opcode::Load, node->kind, address);
    simpler->type = node->type;
    if (simpler->inputs.size() == 1) return add_load(simpler);
  }
  if (!node->has(kRaw)) {
    if (Node* value = fold_constant_load(address)) return value;
  }
  if (node->has(kImmutable)) return number(node);
  const AliasSet set = alias_set(address);
  if (node->has(kOrdered | kRaw) || set == 0) {
    forget(written_by(*node));
    return append(node);
  }
  for (const Remembered& entry : memory_) {
    if (entry.address.base != address.base) continue;
    if (entry.value == nullptr) {
      if ((static_cast<AliasSet>(entry.address.offset) & set) == 0) return unit_.constant(node->kind, 0);
    } else if (is_same_place(entry.address, address)) {
      if (node->type.klass != nullptr) learn(entry.value, node->type);
      return entry.value;
    }
  }
  push_memory({address, node});
  return append(node);
}

Node* Emitter::add_store(Node* node) {
  Address address = Address::of(*node);
  Node* value = node->in(0);
  if (address.index != nullptr && address.index->is_constant()) {
    node = access(Opcode::Store, Kind::Void, address, {value});
    address = Address::of(*node);
  }
  const AliasSet set = alias_set(address);
  if (set == 0) return append(node);
  if (node->has(kRaw)) {
    forget(set);
    return append(node);
  }
  for (Remembered& entry : memory_) {
    if (entry.value != nullptr || are_different_objects(entry.address.base, address.base)) continue;
    const bool is_zero = entry.address.base == address.base && (static_cast<AliasSet>(entry.address.offset) & set) == 0;
    if (is_zero && value->is_constant(0)) return node;
    entry.address.offset |= static_cast<i64>(set);
  }
  std::erase_if(memory_, [&](const Remembered& entry) {
    return entry.value != nullptr && may_be_same_place(entry.address, address);
  });
  saved_memory_ = nullptr;
  append(node);
  const Type stored = type_of(value);
  const Type room = range_of(address.kind);
  if (stored.min >= room.min && stored.max <= room.max) push_memory({address, value});
  return node;
}

void Emitter::remember(const Address& address, Node* value) {
  if (block_ != nullptr) push_memory({address, value});
}

void Emitter::for_each_known_field(AliasSet sets, FunctionRef<void(const Address&, Node*)> visit) const {
  for (const auto& [address, value] : memory_) {
    if (value != nullptr && address.field != nullptr && (alias_set(address) & sets) != 0 &&
        (address.flags & (kFinal | kOrdered)) == 0)
      visit(address, value);
  }
}

void Emitter::note_allocation(Node* node) { push_memory({{node, nullptr, 0, Kind::Void}, nullptr}); }

void Emitter::push_memory(const Remembered& entry) {
  if (memory_.size() == kMemoryEntries) memory_.erase(memory_.begin(), memory_.begin() + kMemoryEntries / 4);
  memory_.push_back(entry);
  saved_memory_ = nullptr;
}

// A final field keeps its value through calls; only its constructor's own Store changes it.
void Emitter::forget(AliasSet written) {
  if (written == 0 || memory_.empty()) return;
  std::erase_if(memory_, [&](const Remembered& entry) {
    if (entry.value == nullptr) return written == kAllMemory;
    return (alias_set(entry.address) & written) != 0 && (entry.address.flags & kFinal) == 0;
  });
  for (Remembered& entry : memory_) {
    if (entry.value == nullptr) entry.address.offset |= static_cast<i64>(written);
  }
  saved_memory_ = nullptr;
}

void Emitter::save_memory(Block* place) {
  if (saved_memory_ == nullptr && !memory_.empty())
    saved_memory_ = zone_.make<KnownMemory>(zone_.copy(std::span{memory_}));
  place->memory = saved_memory_;
}

void Emitter::restore_memory(const Block* place) {
  if (place->memory == nullptr) {
    memory_.clear();
  } else if (place->memory != saved_memory_) {
    memory_.assign(place->memory->entries.begin(), place->memory->entries.end());
  }
  saved_memory_ = place->memory;
}

void Emitter::intersect_memory(const Block* other) {
  if (other->memory != nullptr && other->memory == saved_memory_) return;
  const auto theirs = other->memory == nullptr ? std::span<const Remembered>{} : other->memory->entries;
  std::size_t kept = 0;
  for (Remembered& entry : memory_) {
    const auto same = std::ranges::find_if(theirs, [&](const Remembered& their) {
      return their.value == entry.value && their.address.base == entry.address.base &&
             (entry.value == nullptr || is_same_place(their.address, entry.address));
    });
    if (same == theirs.end()) continue;
    if (entry.value == nullptr) entry.address.offset |= same->address.offset;
    memory_[kept++] = entry;
  }
  memory_.erase(memory_.begin() + static_cast<std::ptrdiff_t>(kept), memory_.end());
  saved_memory_ = nullptr;
}

}  // namespace jarhost::vm::jit
