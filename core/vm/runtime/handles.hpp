// A reference that survives a collection: the address of a cell that the collector updates. A jobject is the same
// thing.
#pragma once

#include "core/vm/heap/object.hpp"

namespace jarhost::vm {

class Handle {
 public:
  Handle() = default;
  explicit Handle(Ref* cell) : cell_(cell) {}

  [[nodiscard]] Object* get() const { return cell_ == nullptr ? nullptr : decode(*cell_); }
  [[nodiscard]] Array* array() const { return static_cast<Array*>(get()); }
  Object* operator->() const { return decode(*cell_); }
  explicit operator bool() const { return get() != nullptr; }
  [[nodiscard]] Ref* cell() const { return cell_; }

 private:
  Ref* cell_ = nullptr;
};

inline Slot to_slot(Handle handle) { return to_slot(handle.get()); }

}  // namespace jarhost::vm
