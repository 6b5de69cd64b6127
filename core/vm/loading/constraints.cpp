#include "core/vm/loading/constraints.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>

namespace jarhost::vm {
namespace {

// Loaders that must all give one class for a name. Once any has, that is the class.
struct Agreement {
  Class* type = nullptr;
  std::unordered_set<Loader*> loaders;
};

struct Constraints {
  std::mutex mutex;
  std::map<std::string, std::vector<Agreement>, std::less<>> by_name;
};

Constraints& constraints() {
  static auto* all = new Constraints;
  return *all;
}

// Only the JDK's own loaders can define these, and they agree.
bool is_reserved_name(std::string_view name) { return name.starts_with("java/"); }

std::size_t agreement_of(std::vector<Agreement>& agreements, Loader& loader, std::string_view name) {
  for (std::size_t i = 0; i < agreements.size(); ++i) {
    if (agreements[i].loaders.contains(&loader)) return i;
  }
  agreements.push_back({loader.find(name), {&loader}});
  return agreements.size() - 1;
}

bool impose_on_type(std::string_view descriptor, Loader& one, Loader& other) {
  descriptor.remove_prefix(descriptor.find_first_not_of('['));
  if (descriptor[0] != 'L') return true;
  const std::string_view name = class_name_of_descriptor(descriptor);
  if (is_reserved_name(name)) return true;

  const std::lock_guard lock{constraints().mutex};
  if (const Class* mine = one.find(name), *theirs = other.find(name); mine != nullptr && theirs != nullptr) {
    return mine == theirs;
  }
  std::vector<Agreement>& agreements = constraints().by_name[std::string{name}];
  const std::size_t first = agreement_of(agreements, one, name);
  const std::size_t second = agreement_of(agreements, other, name);
  if (first == second) return true;
  Agreement& kept = agreements[std::min(first, second)];
  Agreement& merged = agreements[std::max(first, second)];
  if (kept.type != nullptr && merged.type != nullptr && kept.type != merged.type) return false;
  if (kept.type == nullptr) kept.type = merged.type;
  kept.loaders.merge(merged.loaders);
  agreements.erase(agreements.begin() + static_cast<std::ptrdiff_t>(std::max(first, second)));
  return true;
}

}  // namespace

std::string_view impose_constraints(std::string_view descriptor, Loader& one, Loader& other) {
  if (&one == &other) return {};
  if (descriptor[0] == '(') {
    for (const std::string_view parameter : Parameters{descriptor}) {
      if (!impose_on_type(parameter, one, other)) return parameter;
    }
    descriptor = return_descriptor(descriptor);
  }
  return impose_on_type(descriptor, one, other) ? std::string_view{} : descriptor;
}

Class& enter_within_constraints(Loader& loader, Class& type) {
  if (is_reserved_name(type.name)) return *loader.enter(type);
  const std::lock_guard lock{constraints().mutex};
  if (Class* earlier = loader.find(type.name)) return *earlier;
  if (const auto found = constraints().by_name.find(type.name); found != constraints().by_name.end()) {
    for (Agreement& agreement : found->second) {
      if (!agreement.loaders.contains(&loader)) continue;
      if (agreement.type != nullptr && agreement.type != &type) return *agreement.type;
      agreement.type = &type;
    }
  }
  return *loader.enter(type);
}

void drop_constraints_of(std::span<Loader* const> loaders) {
  const std::unordered_set<Loader*> going{loaders.begin(), loaders.end()};
  const std::lock_guard lock{constraints().mutex};
  auto& by_name = constraints().by_name;
  for (auto& [name, agreements] : by_name) {
    for (Agreement& agreement : agreements) {
      for (Loader* loader : loaders) agreement.loaders.erase(loader);
      if (agreement.type != nullptr && going.contains(agreement.type->home)) agreement.type = nullptr;
    }
    std::erase_if(agreements, [](const Agreement& agreement) { return agreement.loaders.size() < 2; });
  }
  std::erase_if(by_name, [](const auto& entry) { return entry.second.empty(); });
}

}  // namespace jarhost::vm
