// The JDK's registries and caches.
#include <csignal>
#include <map>

#include "core/host/jvm/host_classes.hpp"
#include "core/host/unloading/object_walk.hpp"
#include "core/host/unloading/rules.hpp"

namespace jarhost::host {
namespace {

auto& own_signal_handlers = *new std::map<int, struct sigaction>{{SIGTERM, {}}, {SIGINT, {}}, {SIGHUP, {}}};

std::vector<Ref> values_of(Ref map) { return map.call("values", "()Ljava/util/Collection;").members(); }

std::vector<Ref> drain_iterator(Ref iterator) {
  std::vector<Ref> all;
  while (iterator.call_number("hasNext", "()Z") != 0) all.push_back(iterator.call("next", "()Ljava/lang/Object;"));
  return all;
}

// A report should name the plugin's class, not the JDK's wrapper around it.
std::string own_class_in(const Tidying& tidying, Ref object) {
  std::string name = object.type().class_name();
  ObjectWalk walk;
  walk.add_root(object);
  walk.run(200, [&](const ObjectWalk::Edge& edge) {
    if (edge.owner != tidying.plugin()) return edge.is_container() ? ObjectWalk::Next::Follow : ObjectWalk::Next::Skip;
    name = edge.shape->name;
    return ObjectWalk::Next::Stop;
  });
  return name;
}

// Every unload comes here and nearly all entries are strings, so the table is read without running Java code.
bool holds_only_strings(Ref map) {
  constexpr const char* kNode = "Ljava/util/concurrent/ConcurrentHashMap$Node;";
  JNIEnv* env = jni();
  const Ref string = find_class("java/lang/String");
  const Ref node_class = find_class("java/util/concurrent/ConcurrentHashMap$Node");
  jfieldID key = node_class.field_id("key", "Ljava/lang/Object;");
  jfieldID value = node_class.field_id("val", "Ljava/lang/Object;");
  jfieldID next = node_class.field_id("next", kNode);
  for (Ref node : map.field("table", "[Ljava/util/concurrent/ConcurrentHashMap$Node;").elements()) {
    for (; node; node = env->GetObjectField(node.get(), next)) {
      if (Ref(env->GetObjectField(node.get(), key)).is_a(string) &&
          Ref(env->GetObjectField(node.get(), value)).is_a(string))
        continue;
      return false;
    }
  }
  return true;
}

}  // namespace

int purge(Tidying& tidying, const TidyRule& rule, Ref container, int depth) {
  const bool is_map = container.is_a(find_class("java/util/Map"));
  std::vector<Ref> entries;
  {
    const Monitor monitor(container);
    entries = (is_map ? container.call("entrySet", "()Ljava/util/Set;") : container).members();
  }
  int removed = 0;
  for (const Ref entry : entries) {
    const Ref key = is_map ? entry.call("getKey", "()Ljava/lang/Object;") : entry;
    const Ref value = is_map ? entry.call("getValue", "()Ljava/lang/Object;") : Ref();
    const Ref own = tidying.owns(value, depth) ? value : tidying.owns(key, depth) ? key : Ref();
    if (!own) continue;
    tidying.note("tidied", rule, own_class_in(tidying, own));
    // Removing asks the key for its hash code, which may be the plugin's code.
    tidying.call_guarded(container, "remove",
                         is_map ? "(Ljava/lang/Object;)Ljava/lang/Object;" : "(Ljava/lang/Object;)Z", key);
    ++removed;
  }
  return removed;
}

void purge_static(Tidying& tidying, const TidyRule& rule, Ref type) {
  purge(tidying, rule, type.static_field(rule.field, rule.signature), kEntryDepth);
}

void record_signal_handlers() {
  for (auto& [signal, action] : own_signal_handlers) ::sigaction(signal, nullptr, &action);
}

void restore_signal_handlers(Tidying& tidying, const TidyRule& rule, Ref type) {
  if (purge(tidying, rule, type.static_field(rule.field, rule.signature), kEntryDepth) == 0) return;
  for (const auto& [signal, action] : own_signal_handlers) ::sigaction(signal, &action, nullptr);
}

void clear_static(Tidying& /*tidying*/, const TidyRule& rule, Ref type) {
  const Ref cache = type.static_field(rule.field, rule.signature);
  const Monitor monitor(cache);
  cache.call("clear", "()V");
}

void purge_system_properties(Tidying& tidying, const TidyRule& rule, Ref type) {
  constexpr jint kMostNames = 32;
  const Ref map =
      type.static_field(rule.field, rule.signature).field("map", "Ljava/util/concurrent/ConcurrentHashMap;");
  if (holds_only_strings(map)) return;
  if (map.is_a(host_class("jarhost/host/PropertyTable"))) {
    for (const Ref name : map.call("takeBack", "(JI)Ljava/util/List;", tidying.plugin(), kMostNames).members()) {
      tidying.note("tidied", rule, name.text());
    }
  }
  purge(tidying, rule, map, kEntryDepth + 2);
}

void close_cached_jars(Tidying& tidying, const TidyRule& rule, Ref type) {
  std::vector<Ref> jars;
  {
    const Monitor monitor(type.static_field("instance", "Lsun/net/www/protocol/jar/JarFileFactory;"));
    jars = values_of(type.static_field(rule.field, rule.signature));
  }
  for (const Ref jar : jars) {
    // Closing also takes it out of the cache.
    if (jar.call("getName", "()Ljava/lang/String;").text().starts_with(tidying.instance().loader()->file_prefix())) {
      jar.call("close", "()V");
    }
  }
}

// Security.getProviders would load every provider that the JDK has.
void remove_security_providers(Tidying& tidying, const TidyRule& rule, Ref type) {
  for (const Ref config : type.static_field(rule.field, rule.signature)
                              .field("configs", "[Lsun/security/jca/ProviderConfig;")
                              .elements()) {
    const Ref provider = config.field("provider", "Ljava/security/Provider;");
    if (!tidying.owns(provider, 0)) continue;
    const Ref name = provider.field("name", "Ljava/lang/String;");
    find_class("java/security/Security").call_static("removeProvider", "(Ljava/lang/String;)V", name);
    tidying.note("tidied", rule, name.text());
  }
}

void remove_zone_rules(Tidying& tidying, const TidyRule& rule, Ref type) {
  if (purge(tidying, rule, type.static_field(rule.field, rule.signature), 0) == 0) return;
  const Ref zones = type.static_field("ZONES", "Ljava/util/concurrent/ConcurrentMap;");
  purge(tidying, rule, zones, 0);
  const Ref ids = find_class("java/util/Set");
  type.set_static_field(
      "ZONE_IDS", "Ljava/util/Set;",
      ids.call_static("copyOf", "(Ljava/util/Collection;)Ljava/util/Set;", zones.call("keySet", "()Ljava/util/Set;")));
}

void remove_image_providers(Tidying& tidying, const TidyRule& rule, Ref type) {
  const Ref registry = type.call_static("getDefaultInstance", "()Ljavax/imageio/spi/IIORegistry;");
  for (const Ref category : drain_iterator(registry.call("getCategories", "()Ljava/util/Iterator;"))) {
    const Ref providers =
        registry.call("getServiceProviders", "(Ljava/lang/Class;Z)Ljava/util/Iterator;", category, false);
    for (const Ref provider : drain_iterator(providers)) {
      if (!tidying.owns(provider, 0)) continue;
      tidying.call_guarded(registry, "deregisterServiceProvider", "(Ljava/lang/Object;)V", provider);
      tidying.note("tidied", rule, provider.type().class_name());
    }
  }
}

void flush_bean_info(Tidying& /*tidying*/, const TidyRule& /*rule*/, Ref type) {
  type.call_static("flushCaches", "()V");
}

void forget_adaptation(Tidying& tidying, const TidyRule& rule, Ref type) {
  if (tidying.instance().can_be_revoked()) return;
  constexpr const char* kHandleSignature = "Ljava/lang/invoke/MethodHandle;";
  const Ref alias = find_class("java/lang/invoke/MethodHandleImpl$IntrinsicMethodHandle");
  const Ref held = type.static_field(rule.field, rule.signature);
  for (Ref handle : rule.signature[0] == '[' ? held.elements() : std::vector{held}) {
    for (; handle; handle = handle.is_a(alias) ? handle.field("target", kHandleSignature) : Ref()) {
      handle.set_field("asTypeCache", kHandleSignature, {});
    }
  }
}

void remove_class_values(Tidying& tidying, const TidyRule& rule, Ref /*type*/) {
  // This looks at every class, and revocation frees the plugin without it.
  if (tidying.instance().can_be_revoked()) return;
  jfieldID map_field = find_class("java/lang/Class").field_id("classValueMap", "Ljava/lang/ClassValue$ClassValueMap;");
  std::vector<Ref> holders = loaded_classes();  // Which has no primitive types.
  for (const char* box :
       {"java/lang/Boolean", "java/lang/Byte", "java/lang/Character", "java/lang/Short", "java/lang/Integer",
        "java/lang/Long", "java/lang/Float", "java/lang/Double", "java/lang/Void"}) {
    holders.push_back(find_class(box).static_field("TYPE", "Ljava/lang/Class;"));
  }
  for (const Ref holder : holders) {
    const Ref map = jni()->GetObjectField(holder.get(), map_field);
    if (!map || owner_of_class(holder) == tidying.plugin()) continue;
    const Frame frame;
    std::vector<Ref> entries;
    {
      const Monitor monitor(map);
      entries = values_of(map);
    }
    for (const Ref entry : entries) {
      const Ref version = entry.call("get", "()Ljava/lang/Object;");
      const Ref class_value = version ? version.field("classValue", "Ljava/lang/ClassValue;") : Ref();
      if (!class_value || owner_of_class(class_value.type()) != tidying.plugin()) continue;
      tidying.call_guarded(class_value, "remove", "(Ljava/lang/Class;)V", holder);
      tidying.note("tidied", rule, class_value.type().class_name());
    }
  }
}

}  // namespace jarhost::host
