#include "core/host/unloading/tidy_mbeans.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "core/host/unloading/object_walk.hpp"
#include "core/host/unloading/rules.hpp"

namespace jarhost::host {
namespace {

struct CreditedMBeans {
  std::mutex mutex;
  std::map<LoadId, std::vector<Weak>> by_plugin;
};
CreditedMBeans& credited_mbeans = *new CreditedMBeans;

std::vector<Weak> take_credited_mbeans(LoadId plugin) {
  const std::lock_guard lock(credited_mbeans.mutex);
  auto node = credited_mbeans.by_plugin.extract(plugin);
  return node ? std::move(node.mapped()) : std::vector<Weak>();
}

void purge_listeners(Tidying& tidying, const TidyRule& rule, ObjectWalk& walk) {
  constexpr int kDepthOfEmitter = 3;
  const Ref broadcaster = find_class("javax/management/NotificationBroadcasterSupport");
  const Ref emitter = find_class("sun/management/NotificationEmitterSupport");
  walk.run(20'000, [&](const ObjectWalk::Edge& edge) {
    if (edge.target.is_a(broadcaster)) {
      purge(tidying, rule, edge.target.field("listenerList", "Ljava/util/List;"), kEntryDepth);
    } else if (edge.target.is_a(emitter)) {
      // Its readers take no lock, and count on the list being replaced rather than changed.
      const Monitor monitor(edge.target.field("listenerLock", "Ljava/lang/Object;"));
      const Ref copy =
          find_class("java/util/ArrayList")
              .construct("(Ljava/util/Collection;)V", edge.target.field("listenerList", "Ljava/util/List;"));
      if (purge(tidying, rule, copy, kEntryDepth) > 0) edge.target.set_field("listenerList", "Ljava/util/List;", copy);
    }
    return edge.is_container() && edge.depth < kDepthOfEmitter ? ObjectWalk::Next::Follow : ObjectWalk::Next::Skip;
  });
}

// Each is a com.sun.jmx.mbeanserver.NamedObject.
std::vector<Ref> registered_mbeans(Ref server) {
  const Ref repository = server.field("mbsInterceptor", "Ljavax/management/MBeanServer;")
                             .field("repository", "Lcom/sun/jmx/mbeanserver/Repository;");
  return repository
      .call("query", "(Ljavax/management/ObjectName;Ljavax/management/QueryExp;)Ljava/util/Set;", Ref(), Ref())
      .members();
}

std::vector<Ref> mbean_servers(Ref factory) {
  return factory.call_static("findMBeanServer", "(Ljava/lang/String;)Ljava/util/ArrayList;", Ref()).members();
}

Ref mbean_name(Ref named) { return named.field("name", "Ljavax/management/ObjectName;"); }
Ref mbean_in(Ref named) { return named.field("object", "Ljavax/management/DynamicMBean;"); }

// Shows the visitor each MBean but the platform's own, which appear during whichever call first asks for them.
void visit_added_mbeans(const std::function<void(Ref server, Ref named, const std::string& name)>& visit) {
  static const TidyRule& rule = *std::ranges::find(tidy_rules(), &remove_mbeans, &TidyRule::apply);
  static constexpr std::array kPlatformDomains{"java.", "jdk.", "com.sun.management:", "JMImplementation:"};
  const Ref factory = class_of_rule(rule);
  if (!factory) return;
  try {
    const Frame frame;
    for (const Ref server : mbean_servers(factory)) {
      for (const Ref named : registered_mbeans(server)) {
        const std::string name = mbean_name(named).field("_canonicalName", "Ljava/lang/String;").text();
        if (std::ranges::none_of(kPlatformDomains, [&](const char* domain) { return name.starts_with(domain); }))
          visit(server, named, name);
      }
    }
  } catch (const Error& error) {
    log(Level::Debug, "could not list the MBeans: {}", error.what());
  }
}

}  // namespace

MBeanWatch::MBeanWatch(LoadId plugin) : plugin_(plugin) {
  visit_added_mbeans([this](Ref /*server*/, Ref /*named*/, const std::string& name) { names_before_.insert(name); });
}

MBeanWatch::~MBeanWatch() {
  visit_added_mbeans([this](Ref server, Ref named, const std::string& name) {
    if (names_before_.contains(name) || nearest_owner(mbean_in(named), 2) != kNoPlugin) return;
    if (server.call("getClassLoaderFor", "(Ljavax/management/ObjectName;)Ljava/lang/ClassLoader;", mbean_name(named)))
      return;
    const std::lock_guard lock(credited_mbeans.mutex);
    credited_mbeans.by_plugin[plugin_].emplace_back(named);
  });
}

void remove_mbeans(Tidying& tidying, const TidyRule& rule, Ref type) {
  const TidyRule listener_rule{"MBean listener", rule.class_name, nullptr};
  const std::vector<Weak> credited = take_credited_mbeans(tidying.plugin());
  for (const Ref server : mbean_servers(type)) {
    ObjectWalk others;
    for (const Ref named : registered_mbeans(server)) {
      const Ref mbean = mbean_in(named);
      const auto is_this = [&](const Weak& one) { return one.ref().is(named); };
      if (!tidying.owns(mbean, 2) && std::ranges::none_of(credited, is_this)) {
        others.add_root(mbean);
        continue;
      }
      const Ref name = mbean_name(named);
      tidying.call_guarded(server, "unregisterMBean", "(Ljavax/management/ObjectName;)V", name);
      tidying.note("tidied", rule, name.call("toString", "()Ljava/lang/String;").text());
    }
    purge_listeners(tidying, listener_rule, others);
  }
}

void remove_platform_listeners(Tidying& tidying, const TidyRule& rule, Ref type) {
  ObjectWalk walk;
  walk.add_statics(type);
  purge_listeners(tidying, rule, walk);
}

}  // namespace jarhost::host
