#include "core/vm/heap/heap_verifier.hpp"

#include <string>
#include <vector>

#include "core/vm/base/text.hpp"
#include "core/vm/heap/discovered_references.hpp"
#include "core/vm/heap/live_map.hpp"
#include "core/vm/heap/object_slots.hpp"
#include "core/vm/heap/roots.hpp"
#include "core/vm/jit/jit.hpp"
#include "core/vm/loading/loader.hpp"
#include "core/vm/runtime/frames.hpp"

namespace jarhost::vm {
namespace {

class HeapVerifier {
 public:
  explicit HeapVerifier(const char* when) : when_(when) {}

  void run() {
    for (Thread* thread : all_threads()) {
      visit_thread_roots(*thread,
                         [&](Ref& cell) { check(cell, [&] { return "a thread at\n" + describe_stack(*thread); }); });
    }
    visit_shared_roots([&](Ref& cell) { check(cell, [] { return "a global root"; }); });
    visit_weak_roots([&](Ref& cell) { check(cell, [] { return "a weak root"; }); });
    visit_interned_strings([&](Ref& cell) { check(cell, [] { return "the string table"; }); }, false);
    jit::visit_code_roots([&](Ref& cell) { check(cell, [] { return "compiled code"; }); }, false);
    for_each_loader([&](Loader& loader) {
      loader.visit_roots([&](Ref& cell) {
        if (is_young(cell) && !loader.may_hold_young) fail("is young, unknown to its holder", cell, "a loader");
        check(cell, [] { return "a loader"; });
      });
    });
    while (!unscanned_.empty()) {
      Object* object = unscanned_.back();
      unscanned_.pop_back();
      scan(object);
    }
    for (const Space* space : {&spaces.old, &spaces.from(), &spaces.eden}) live_map.clear(*space);
  }

 private:
  [[noreturn]] void fail(std::string_view problem, Ref ref, std::string_view holder) const {
    fatal(fmt::format("heap check {}: {:#x} {}; it is held by {}", when_, address_of(decode(ref)), problem, holder));
  }

  template <class Describe>
  void check(Ref ref, Describe holder) {
    if (ref == Ref::Null) return;
    Object* object = decode(ref);
    const std::uintptr_t address = address_of(object);
    const Space& space = !is_young(ref) ? spaces.old : spaces.eden.holds(address) ? spaces.eden : spaces.from();
    if (!space.holds(address)) fail("lies in no space", ref, holder());
    if (!live_map.try_mark(ref)) return;
    const auto record = static_cast<std::uintptr_t>(object->class_id);
    if (record < kClassSpaceBase || record >= kHeapBase || record % 8 != 0 || object->type().home == nullptr) {
      fail("has no class", ref, holder());
    }
    if ((object->mark & mark::kTagMask) == mark::kForwarded) fail("is still forwarded", ref, holder());
    if (!space.holds(address + size_in_heap(object, object->type()) - 1)) fail("overruns its space", ref, holder());
    unscanned_.push_back(object);
  }

  void scan(Object* object) {
    const auto check_slot = [&](Ref& slot) {
      const auto holder = [&] {
        return fmt::format("a {} at offset {}", object->type().name, address_of(&slot) - address_of(object));
      };
      if (is_young(slot) && !is_young(encode(object)) && *card_of(&slot) == kCleanCard) {
        fail("is young, in a clean card", slot, holder());
      }
      check(slot, holder);
    };
    for_each_slot(object, object->type(), check_slot);
    if (is_reference_layout(object->type().layout)) check_slot(referent_slot(object));
  }

  const char* when_;
  std::vector<Object*> unscanned_;
};

}  // namespace

void verify_heap(const char* when) { HeapVerifier{when}.run(); }

}  // namespace jarhost::vm
