// An owner's list of objects, which sheds the entries that no longer matter each time it has doubled.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "core/vm/heap/global_roots.hpp"

namespace jarhost::vm {

struct OwnedObject {
  Ref* cell;  // A global root or a weak one.
  u8 kind;

  void free() const { (is_weak_root(cell) ? delete_weak_root : delete_global_root)(cell); }
};

class OwnedObjects {
 public:
  template <class Matters>
  void add(OwnedObject object, Matters matters) {
    constexpr std::size_t kFew = 64;
    if (objects_.size() >= 2 * last_kept_ + kFew) keep_only(matters);
    objects_.push_back(object);
  }

  template <class Matters>
  void keep_only(Matters matters) {
    std::erase_if(objects_, [&](const OwnedObject& object) {
      if (matters(object)) return false;
      object.free();
      return true;
    });
    last_kept_ = objects_.size();
  }

  void clear() {
    keep_only([](const OwnedObject& /*object*/) { return false; });
  }
  [[nodiscard]] std::span<const OwnedObject> all() const { return objects_; }
  // The caller frees them.
  std::vector<OwnedObject> take() { return std::exchange(objects_, {}); }

 private:
  std::vector<OwnedObject> objects_;
  std::size_t last_kept_ = 0;
};

}  // namespace jarhost::vm
