#include "core/host/running/interception.hpp"

#include "core/host/jvm/host_classes.hpp"
#include "core/host/running/caller.hpp"

namespace jarhost::host {
namespace {

LogBook* log_book = nullptr;

// Outside a call the stack tells best who is running, because a shared thread keeps the context loader of whichever
// plugin caused it.
jlong running_plugin() {
  if (const Caller* caller = Caller::in_call()) return caller->instance().id();
  if (const LoadId owner = owner_of_stack(nullptr); owner != kNoPlugin) return owner;
  return owner_of_loader(current_java_thread().field("contextClassLoader", "Ljava/lang/ClassLoader;"));
}

std::shared_ptr<PluginLog> log_of_running_code() {
  if (const Caller* caller = Caller::in_call()) return caller->instance().spec().log;
  const std::shared_ptr<PluginLog> log = log_of(running_plugin());
  return log ? log : log_book->open("");
}

void write_text(jboolean error, jstring java_text, jboolean ends_line) {
  std::string text = Ref(java_text).text();
  if (ends_line != 0) text += '\n';
  log_of_running_code()->print(error != 0, text);
}

void write_bytes(jboolean error, jbyteArray array, jint offset, jint length) {
  std::string bytes(static_cast<std::size_t>(length), '\0');
  jni()->GetByteArrayRegion(array, offset, length, reinterpret_cast<jbyte*>(bytes.data()));
  log_of_running_code()->print(error != 0, bytes);
}

void write_record(jstring plugin, jstring source, jint severity, jstring text) {
  const Level level = severity >= 1000  ? Level::Error
                      : severity >= 900 ? Level::Warn
                      : severity >= 800 ? Level::Info
                                        : Level::Debug;
  const auto log = plugin != nullptr ? log_book->open(Ref(plugin).text()) : log_of_running_code();
  log->write(Ref(source).text(), level, Ref(text).text());
}

void define_logging_handlers() {
  host_class("jarhost/host/LoggingHandler");
  host_class("jarhost/host/RootHandlers");
}

void give_to_root_logger(jobject manager, jobject handlers) {
  Ref(manager)
      .field("rootLogger", "Ljava/util/logging/Logger;")
      .field("config", "Ljava/util/logging/Logger$ConfigurationData;")
      .set_field("handlers", "Ljava/util/concurrent/CopyOnWriteArrayList;", handlers);
}

void refuse_exit() {
  if (Caller* caller = Caller::in_call()) caller->note_exit_attempt();
  log_of_running_code()->write("host", Level::Warn, "refused System.exit or Runtime.halt");
  raise_in_java("java/lang/SecurityException", "a plugin may not end the host with System.exit or Runtime.halt");
}

}  // namespace

void intercept_output(LogBook& book) {
  const Frame frame;
  log_book = &book;
  const Ref output = host_class("jarhost/host/Output");
  register_natives(output,
                   {native<write_text>("writeText", "(ZLjava/lang/String;Z)V"),
                    native<running_plugin>("runningPlugin", "()J"), native<write_bytes>("writeBytes", "(Z[BII)V"),
                    native<write_record>("log", "(Ljava/lang/String;Ljava/lang/String;ILjava/lang/String;)V")});
  register_natives(host_class("jarhost/host/LoggingSetup"),
                   {native<define_logging_handlers>("defineHandlers", "()V"),
                    native<give_to_root_logger>("giveToRoot", "(Ljava/util/logging/LogManager;Ljava/lang/Object;)V")});
  const Ref system = find_class("java/lang/System");
  system.call_static("setOut", "(Ljava/io/PrintStream;)V", output.construct("(Z)V", false));
  system.call_static("setErr", "(Ljava/io/PrintStream;)V", output.construct("(Z)V", true));
}

void intercept_properties() {
  constexpr const char* kMapType = "Ljava/util/concurrent/ConcurrentHashMap;";
  const Frame frame;
  const Ref properties = find_class("java/lang/System").static_field("props", "Ljava/util/Properties;");
  const Monitor monitor(properties);
  properties.set_field(
      "map", kMapType,
      host_class("jarhost/host/PropertyTable").construct("(Ljava/util/Map;)V", properties.field("map", kMapType)));
}

void intercept_exit() {
  const Frame frame;
  register_natives(find_class("java/lang/Shutdown"), {native<refuse_exit>("beforeHalt", "()V")});
}

}  // namespace jarhost::host
