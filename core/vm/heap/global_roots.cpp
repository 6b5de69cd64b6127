#include "core/vm/heap/global_roots.hpp"

#include <mutex>
#include <vector>

#include "core/vm/base/memory.hpp"
#include "core/vm/base/text.hpp"
#include "core/vm/heap/roots.hpp"
#include "core/vm/heap/spaces.hpp"
#include "core/vm/jit/jit.hpp"
#include "core/vm/runtime/monitors.hpp"

namespace jarhost::vm {
namespace {

// Cells lie in one range, so that an address tells which kind a JNI reference is. A free cell is null.
class CellPool {
 public:
  Ref* add(Object* object) {
    const std::lock_guard lock{mutex_};
    Ref* cell = nullptr;
    if (free_.empty()) {
      if (cells_ == nullptr || count_ == kCapacity) fatal("there is no room for another global reference");
      cell = &cells_[count_++];
    } else {
      cell = &cells_[free_.back()];
      free_.pop_back();
    }
    *cell = encode(object);
    return cell;
  }

  void remove(Ref* cell) {
    const std::lock_guard lock{mutex_};
    *cell = Ref::Null;
    free_.push_back(static_cast<u32>(cell - cells_));
  }

  [[nodiscard]] bool holds(const Ref* cell) const {
    return address_of(cell) - address_of(cells_) < kCapacity * sizeof(Ref);
  }

  void visit_cells(RootVisitor visit) {
    const std::lock_guard lock{mutex_};
    for (Ref& cell : std::span{cells_, count_}) {
      if (cell != Ref::Null) visit(cell);
    }
  }

 private:
  static constexpr std::size_t kCapacity = std::size_t{1} << 26;

  std::mutex mutex_;
  Ref* cells_ = static_cast<Ref*>(map_pages(kCapacity * sizeof(Ref)));
  std::size_t count_ = 0;
  std::vector<u32> free_;
};

// Never destroyed: daemon threads run on while the process exits.
CellPool& strong_cells = *new CellPool;
CellPool& weak_cells = *new CellPool;

}  // namespace

Ref* new_global_root(Object* object) { return strong_cells.add(object); }
void delete_global_root(Ref* cell) { strong_cells.remove(cell); }
bool is_global_root(const Ref* cell) { return strong_cells.holds(cell); }

Ref* new_weak_root(Object* object) { return weak_cells.add(object); }
void delete_weak_root(Ref* cell) { weak_cells.remove(cell); }
bool is_weak_root(const Ref* cell) { return weak_cells.holds(cell); }

void visit_shared_roots(RootVisitor visit) {
  strong_cells.visit_cells(visit);
  visit(pending_reference_root());
  visit_monitor_roots(visit);
  jit::visit_compiler_roots(visit);
}

void visit_weak_roots(RootVisitor visit) { weak_cells.visit_cells(visit); }

}  // namespace jarhost::vm
