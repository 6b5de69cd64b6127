#include "core/host/loading/loader_tree.hpp"

#include <unordered_map>

#include "core/host/loading/plugin_loader.hpp"

namespace jarhost::host {
namespace {

class LoaderTree {
 public:
  int index_of(Ref loader) {
    if (!loader) return 0;
    const jint hash = identity_hash(loader);
    for (auto [known, end] = by_hash_.equal_range(hash); known != end; ++known) {
      if (known->second.first.is(loader)) return known->second.second;
    }
    const int parent = index_of(loader.field("parent", "Ljava/lang/ClassLoader;"));
    LoaderInfo info = nodes.at(static_cast<std::size_t>(parent));
    info.name = loader.field("name", "Ljava/lang/String;").text();
    if (info.name.empty()) info.name = loader.type().class_name();
    info.parent = parent;
    info.classes = 0;
    if (is_plugin_loader(loader)) {
      info.plugin = info.name;
      info.unloaded = log_of(owner_of_loader(loader)) == nullptr;
    }
    const auto index = static_cast<int>(nodes.size());
    nodes.push_back(std::move(info));
    by_hash_.emplace(hash, std::pair(loader, index));
    return index;
  }

  std::vector<LoaderInfo> nodes{{"bootstrap", "", -1, 0, false}};

 private:
  std::unordered_multimap<jint, std::pair<Ref, int>> by_hash_;
};

}  // namespace

std::vector<LoaderInfo> loader_tree() {
  const Frame frame;
  LoaderTree tree;
  for (const Ref type : loaded_classes()) {
    jint status = 0;
    jvmti()->GetClassStatus(type.as_class(), &status);
    if ((status & JVMTI_CLASS_STATUS_ARRAY) != 0) continue;
    const int index = tree.index_of(loader_of(type));
    ++tree.nodes.at(static_cast<std::size_t>(index)).classes;
  }
  return std::move(tree.nodes);
}

}  // namespace jarhost::host
