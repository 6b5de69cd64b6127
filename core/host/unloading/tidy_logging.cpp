// What a plugin leaves in java.util.logging: handlers, levels, filters and listeners.
#include "core/host/jvm/host_classes.hpp"
#include "core/host/unloading/rules.hpp"

namespace jarhost::host {
namespace {

// Resets a property of a logger or handler if its value is the plugin's.
void reset_if_owned(Tidying& tidying, const TidyRule& rule, Ref object, std::string_view property, Ref replacement) {
  const std::string type = fmt::format("Ljava/util/logging/{};", property);
  const Ref value = object.call(fmt::format("get{}", property).c_str(), ("()" + type).c_str());
  if (!tidying.owns(value, 1)) return;
  object.call(fmt::format("set{}", property).c_str(), ("(" + type + ")V").c_str(), replacement);
  tidying.note("tidied", rule, value.type().class_name());
}

void tidy_handler(Tidying& tidying, const TidyRule& rule, Ref logger, Ref handler) {
  if (!tidying.owns(handler, kEntryDepth)) return;
  const std::string name = handler.type().class_name();
  if (name == "jarhost.host.LoggingHandler" || name == "java.util.logging.ConsoleHandler") {
    reset_if_owned(tidying, rule, handler, "Filter", {});
    reset_if_owned(tidying, rule, handler, "Level",
                   find_class("java/util/logging/Level").static_field("ALL", "Ljava/util/logging/Level;"));
    reset_if_owned(tidying, rule, handler, "Formatter",
                   find_class("java/util/logging/SimpleFormatter").construct("()V"));
    reset_if_owned(tidying, rule, handler, "ErrorManager",
                   find_class("java/util/logging/ErrorManager").construct("()V"));
    return;
  }
  logger.call("removeHandler", "(Ljava/util/logging/Handler;)V", handler);
  tidying.call_guarded(handler, "close", "()V");
  tidying.note("tidied", rule, name);
}

}  // namespace

void tidy_loggers(Tidying& tidying, const TidyRule& rule, Ref type) {
  // This waits while another thread sets the manager up. Listing its loggers meanwhile would deadlock with that thread.
  const Ref manager = type.call_static("getLogManager", "()Ljava/util/logging/LogManager;");
  purge(tidying, rule, manager.field("listeners", "Ljava/util/Map;"), 1);
  const Ref names = find_class("java/util/Collections")
                        .call_static("list", "(Ljava/util/Enumeration;)Ljava/util/ArrayList;",
                                     manager.call("getLoggerNames", "()Ljava/util/Enumeration;"));
  for (const Ref name : names.members()) {
    const Frame frame;
    const Ref logger = manager.call("getLogger", "(Ljava/lang/String;)Ljava/util/logging/Logger;", name);
    if (!logger || owner_of_class(logger.type()) != kNoPlugin) continue;
    reset_if_owned(tidying, rule, logger, "Level", {});
    reset_if_owned(tidying, rule, logger, "Filter", {});
    for (const Ref handler : logger.call("getHandlers", "()[Ljava/util/logging/Handler;").elements()) {
      tidy_handler(tidying, rule, logger, handler);
    }
  }
  const Ref root = manager.call("getLogger", "(Ljava/lang/String;)Ljava/util/logging/Logger;", new_string(""));
  const Ref handlers = root.field("config", "Ljava/util/logging/Logger$ConfigurationData;")
                           .field("handlers", "Ljava/util/concurrent/CopyOnWriteArrayList;");
  if (handlers.type().class_name() == "jarhost.host.RootHandlers") {
    for (const Ref handler : handlers.call("takeBack", "(J)Ljava/util/List;", tidying.plugin()).members()) {
      tidying.call_guarded(handler, "close", "()V");
      tidying.note("tidied", rule, handler.type().class_name());
    }
  }
  // Under the operator's own configuration the root has the JDK's list, which a plugin can empty for everyone.
  if (root.call("getHandlers", "()[Ljava/util/logging/Handler;").elements().empty()) {
    root.call("addHandler", "(Ljava/util/logging/Handler;)V",
              host_class("jarhost/host/LoggingHandler").construct("()V"));
  }
}

}  // namespace jarhost::host
