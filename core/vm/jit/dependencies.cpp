#include "core/vm/jit/dependencies.hpp"

#include <algorithm>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "core/vm/heap/global_roots.hpp"
#include "core/vm/jdk/known.hpp"
#include "core/vm/jit/jit.hpp"
#include "core/vm/loading/class_space.hpp"
#include "core/vm/loading/lookup.hpp"
#include "core/vm/runtime/safepoint.hpp"

namespace jarhost::vm::jit {
namespace {

KnownField<Object*> call_site_target{"java/lang/invoke/CallSite", "target"};

// By key alone, since the method may be gone before the code is. A collision costs only a compilation.
struct HierarchyDependent {
  u32 method_key;
  CompiledMethod* code;
};

struct CallSiteDependent {
  Ref* site;  // Weak.
  CompiledMethod* code;
};

struct Dependencies {
  std::mutex mutex;  // Never held across a safepoint.
  std::unordered_map<const Class*, std::vector<HierarchyDependent>> by_class;
  std::unordered_multimap<const CompiledMethod*, const Class*> classes_by_code;
  std::vector<CallSiteDependent> call_sites;
};
Dependencies& dependencies = *new Dependencies;

bool declares_key(const Class& type, u32 key) { return std::ranges::count(type.methods, key, &Method::key) != 0; }

bool may_be_overridden_below(const Class& type, u32 key, int& patience) {
  for (const Class* below = type.first_subclass; below != nullptr; below = below->next_sibling) {
    if (--patience < 0 || declares_key(*below, key) || may_be_overridden_below(*below, key, patience)) return true;
  }
  return false;
}

// In Java state, since unloading changes the lists and frees the methods.
bool is_never_overridden(const FinalMethod& assumption) {
  const std::lock_guard lock{hierarchy_mutex()};
  int patience = 500;
  return !may_be_overridden_below(*assumption.type, assumption.method->key, patience);
}

// `find` is asked again in the stopped world, since code may be freed while the world stops.
void invalidate_all(Thread& thread, FunctionRef<void(std::vector<CompiledMethod*>&)> find) {
  std::vector<CompiledMethod*> broken;
  const auto look = [&] {
    broken.clear();
    const std::lock_guard lock{dependencies.mutex};
    find(broken);
    return !broken.empty();
  };
  if (!look()) return;
  const StoppedWorld stopped{thread};
  while (look()) {
    CompiledMethod& code = *broken.back();
    code_will_be_freed(code);
    invalidate_code(code);
  }
}

}  // namespace

Method* assume_only_target(Compilation& unit, Class& type, Method& resolved) {
  if (type.is_array() || resolved.holder->is_interface() != (resolved.vtable_index == kNoVtableIndex)) return nullptr;
  Method* target = find_method(type, resolved.name, resolved.descriptor);
  if (target == nullptr || target->is(kAccAbstract | kAccStatic | kAccPrivate) || target->holder->is_interface())
    return nullptr;
  const bool overrides =
      resolved.holder->is_interface() ? target->is(kAccPublic) : target->vtable_index == resolved.vtable_index;
  if (!overrides) return nullptr;
  unit.use(*target->holder);
  if (target->is(kAccFinal)) return target;
  for (const FinalMethod& known : unit.final_methods) {
    if (known.type == &type && known.method == target) return target;
  }
  const Compilation::HeapAccess heap{unit};
  if (!is_never_overridden({&type, target})) return nullptr;
  unit.final_methods.push_back({&unit.use(type), target});
  return target;
}

void install_if_still_right(Compilation& unit, MachineCodePtr code) {
  std::unique_lock lock{dependencies.mutex};
  const auto has_target = [](const FixedCallSite& fixed) {
    return call_site_target.get(decode(*fixed.site->cell)) == decode(*fixed.target->cell);
  };
  if (!std::ranges::all_of(unit.final_methods, is_never_overridden) ||
      !std::ranges::all_of(unit.fixed_call_sites, has_target)) {
    throw Abandoned{"an assumption broke meanwhile", true};
  }
  CompiledMethod* compiled = install_code(std::move(code), unit.classes());
  if (compiled == nullptr) throw Abandoned{"the code cache is full"};
  for (const FinalMethod& assumption : unit.final_methods) {
    dependencies.by_class[assumption.type].push_back({assumption.method->key, compiled});
    dependencies.classes_by_code.emplace(compiled, assumption.type);
  }
  for (const FixedCallSite& fixed : unit.fixed_call_sites) {
    dependencies.call_sites.push_back({new_weak_root(decode(*fixed.site->cell)), compiled});
  }
}

void code_will_be_freed(CompiledMethod& compiled) {
  const std::lock_guard lock{dependencies.mutex};
  for (auto [entry, end] = dependencies.classes_by_code.equal_range(&compiled); entry != end; ++entry) {
    const auto dependents = dependencies.by_class.find(entry->second);
    if (dependents == dependencies.by_class.end()) continue;
    std::erase_if(dependents->second, [&](const HierarchyDependent& dependent) { return dependent.code == &compiled; });
    if (dependents->second.empty()) dependencies.by_class.erase(dependents);
  }
  dependencies.classes_by_code.erase(&compiled);
  std::erase_if(dependencies.call_sites, [&](const CallSiteDependent& dependent) {
    if (dependent.code == &compiled) delete_weak_root(dependent.site);
    return dependent.code == &compiled;
  });
}

void class_was_defined(Thread& thread, Class& type) {
  invalidate_all(thread, [&](std::vector<CompiledMethod*>& broken) {
    for (const Class* above = type.super; above != nullptr; above = above->super) {
      const auto dependents = dependencies.by_class.find(above);
      if (dependents == dependencies.by_class.end()) continue;
      for (const HierarchyDependent& dependent : dependents->second) {
        if (declares_key(type, dependent.method_key)) broken.push_back(dependent.code);
      }
    }
  });
}

void call_site_has_changed(Thread& thread, Handle call_site) {
  invalidate_all(thread, [&](std::vector<CompiledMethod*>& broken) {
    for (const CallSiteDependent& dependent : dependencies.call_sites) {
      if (decode(*dependent.site) == call_site.get()) broken.push_back(dependent.code);
    }
  });
}

}  // namespace jarhost::vm::jit
