// One method being compiled: its constants, and all that its code will depend on.
//
// In the background it runs in Native state, so collections never wait for it, and enters Java state for a moment to
// look at the heap. Classes stay where they are meanwhile, since unloading takes `metadata_mutex` first.
#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <vector>

#include "core/vm/jit/history.hpp"
#include "core/vm/jit/ir/graph.hpp"
#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm::jit {

// Thrown to give a compilation up.
struct Abandoned {
  const char* why;
  bool may_succeed_later = false;
};

// No subclass of `type` overrides `method`.
struct FinalMethod {
  Class* type;
  Method* method;
};

struct FixedCallSite {
  Node* site;
  Node* target;
};

class Compilation {
 public:
  // It starts in Java state. Without `background` it stays there, and reaches no safepoint.
  Compilation(Thread& compiling_thread, Code& code, LoopInsn* entry_loop, Tier wanted, bool background);
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;
  ~Compilation();

  void leave_heap();
  // Throws if a class that it uses has gone.
  void enter_heap();
  // From here on it meets no new class, so only the unloading of those that it uses has to wait for it.
  void seal() { is_sealed_ = true; }

  class HeapAccess {
   public:
    explicit HeapAccess(Compilation& unit) : unit_(unit) { unit.enter_heap(); }
    HeapAccess(const HeapAccess&) = delete;
    HeapAccess& operator=(const HeapAccess&) = delete;
    ~HeapAccess() { unit_.leave_heap(); }

   private:
    Compilation& unit_;
  };

  // Call it for every class that is kept beyond the next HeapAccess.
  Class& use(Class& type);
  [[nodiscard]] std::span<Class* const> classes() const { return classes_; }
  // Null unless it is the id of a class that can be used.
  Class* profiled_class(ClassId id);

  Node* make(Opcode op, Kind kind, std::span<Node* const> inputs = {});
  Node* make(Opcode op, Kind kind, std::initializer_list<Node*> inputs) {
    return make(op, kind, std::span{inputs.begin(), inputs.size()});
  }

  // Equal constants are one node. Those that read the heap give null for an instance of a revoked class.
  Node* constant(Kind kind, i64 bits);
  Node* mirror_of(Class& type);
  Node* read(const Ref* cell);
  Node* read(Node* object, i64 offset, Kind kind);

  // For all compilations, while the world is stopped.
  static void visit_roots(RootVisitor visit);
  static void abandon_users_of(std::span<Loader* const> loaders);

  Thread& thread;
  Code& root;
  LoopInsn* const loop;
  const Tier tier;
  const bool is_cautious;
  Zone zone;
  Graph graph{zone};
  std::vector<FinalMethod> final_methods;
  std::vector<FixedCallSite> fixed_call_sites;

 private:
  struct ConstantEntry {
    Node* node;
    ConstantEntry* next;
  };

  Node* object_constant(Object* object);
  [[nodiscard]] bool uses_any(std::span<Loader* const> loaders) const;

  const bool in_background_;
  int heap_depth_ = 1;
  bool is_abandoned_ = false;
  std::atomic<bool> is_sealed_ = false;
  std::mutex metadata_mutex_;
  std::vector<Class*> classes_;  // One for each home that is not permanent.
  std::vector<Node*> objects_;
  std::array<ConstantEntry*, 128> constants_{};
};

}  // namespace jarhost::vm::jit
