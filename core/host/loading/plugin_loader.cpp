#include "core/host/loading/plugin_loader.hpp"

#include <mutex>
#include <unordered_map>

#include "core/host/host.hpp"
#include "core/host/jvm/host_classes.hpp"
#include "core/host/support/fail.hpp"
#include "core/host/support/text.hpp"

namespace jarhost::host {
namespace {

// What a shell's natives find by its id. They share it, so closing cannot pull a jar from under a reader.
struct OpenLoader {
  OpenLoader(const OpenBundle& opened, const std::string& file_prefix, int release)
      : path(opened, file_prefix, release) {}

  SearchPath path;
  std::shared_ptr<PluginLog> log;
  std::shared_ptr<PluginLoader::Tally> tally;
};

struct Loaders {
  std::string folder;
  int release = 0;
  Ref shell_class;
  jfieldID id_field = nullptr;
  jfieldID parent_field = nullptr;
  jmethodID load_or_null = nullptr;  // Null if the operator replaced the application loader.
  jmethodID find_module = nullptr;
  std::optional<std::set<std::string>> host_packages;
  std::atomic<LoadId> last_id = kNoPlugin;
  std::mutex mutex;
  std::unordered_map<LoadId, std::shared_ptr<OpenLoader>> open;
};
Loaders& loaders = *new Loaders;

std::shared_ptr<OpenLoader> open_loader(LoadId id) {
  const std::lock_guard lock(loaders.mutex);
  const auto found = loaders.open.find(id);
  return found == loaders.open.end() ? nullptr : found->second;
}

const SearchPath::Root& root_of(const std::shared_ptr<OpenLoader>& loader, jint index) {
  if (!loader) fail(ErrorKind::Unavailable, "the plugin has been unloaded");
  return loader->path.roots().at(static_cast<std::size_t>(index));
}

std::optional<SearchPath::Resource> find_class_file(const std::shared_ptr<OpenLoader>& loader,
                                                    const std::string& name) {
  return loader ? loader->path.find(replaced(name, '.', '/') + ".class") : std::nullopt;
}

int release_needed_by(std::string_view class_file) {
  constexpr int kMajorVersionOfJava0 = 44;
  if (class_file.size() < 8 || !class_file.starts_with("\xCA\xFE\xBA\xBE")) return 0;
  return static_cast<unsigned char>(class_file[6]) * 256 + static_cast<unsigned char>(class_file[7]) -
         kMajorVersionOfJava0;
}

// The SPI is on no class path, but byte code tools read the class files of a plugin's supertypes.
std::optional<std::string> spi_resource_url(const std::string& name) {
  static const Archive& spi = *new Archive(spi_jar_bytes(), "the SPI");
  if (!name.ends_with(".class") || spi.find(name) == nullptr) return std::nullopt;
  static const std::string path = [] {
    std::string file = loaders.folder + "/jarhost-spi.jar";
    write_file(file, spi_jar_bytes());
    return file;
  }();
  return fmt::format("jar:{}!/{}", file_url(path), name);
}

// A miss in the JDK's loaders is slow, and leaves a lock for the name in each of them for ever.
bool parent_cannot_have(jstring name) {
  if (!loaders.host_packages || loaders.find_module == nullptr) return false;
  if (loaders.host_packages->contains(std::string(package_of(replaced(Ref(name).text(), '.', '/'))))) return false;
  jobject module = jni()->CallObjectMethod(host_loader().get(), loaders.find_module, name);
  check_pending(jni());
  return module == nullptr;
}

jobject find_in_parent(jstring name) {
  if (parent_cannot_have(name)) return nullptr;
  JNIEnv* env = jni();
  if (loaders.load_or_null != nullptr) return env->CallObjectMethod(host_loader().get(), loaders.load_or_null, name);
  try {
    return host_loader().call("loadClass", "(Ljava/lang/String;)Ljava/lang/Class;", Ref(name)).get();
  } catch (const JavaError& error) {
    if (error.thrown().is_a(find_class("java/lang/ClassNotFoundException"))) return nullptr;
    throw;
  }
}

jobject read_class(jlong id, jstring java_name, jintArray root) {
  const auto loader = open_loader(id);
  const std::string name = Ref(java_name).text();
  const auto file = find_class_file(loader, name);
  if (!file) return nullptr;
  std::string bytes;
  try {
    bytes = file->read();
  } catch (const Error& error) {
    raise_in_java("java/lang/ClassFormatError", error.what());
    return nullptr;
  }
  if (const int needed = release_needed_by(bytes); needed > loaders.release) {
    raise_in_java(
        "java/lang/UnsupportedClassVersionError",
        fmt::format("{0} was compiled for Java {1}, and this JVM runs Java {2}; compile it with --release {2}, "
                    "or start the host with --jvm and the home of JDK {1} or later",
                    name, needed, loaders.release));
    return nullptr;
  }
  const auto index = static_cast<jint>(file->root_index);
  jni()->SetIntArrayRegion(root, 0, 1, &index);
  ++loader->tally->classes;
  loader->tally->bytes += bytes.size();
  return new_bytes(bytes).get();
}

jobject class_entry(jlong id, jstring name) {
  const auto loader = open_loader(id);
  const auto file = find_class_file(loader, Ref(name).text());
  return file ? new_string(file->name).get() : nullptr;
}

jobject read_small_resource(jlong id, jstring name) {
  constexpr std::uint64_t kLargest = 1 << 20;
  const auto loader = open_loader(id);
  const auto file = loader ? loader->path.find(Ref(name).text()) : std::nullopt;
  if (!file || file->entry == nullptr || file->entry->size > kLargest) return nullptr;
  return new_bytes(file->read()).get();
}

jobject resource_urls(jlong id, jstring java_name, jboolean all) {
  const std::string name = Ref(java_name).text();
  std::vector<std::string> urls;
  if (const auto loader = open_loader(id)) {
    if (const auto spi = spi_resource_url(name)) {
      urls.push_back(*spi);
    } else if (all != 0) {
      for (const SearchPath::Resource& file : loader->path.find_all(name)) urls.push_back(file.url());
    } else if (const auto file = loader->path.find(name)) {
      urls.push_back(file->url());
    }
  }
  const Ref array = new_strings(urls.size());
  for (std::size_t i = 0; i < urls.size(); ++i) set_element(array, i, new_string(urls[i]));
  return array.get();
}

jobject root_url(jlong id, jint root) { return new_string(root_of(open_loader(id), root).url()).get(); }

jobject package_attributes(jlong id, jint root, jstring name) {
  static constexpr std::array kAttributes{"Specification-Title",
                                          "Specification-Version",
                                          "Specification-Vendor",
                                          "Implementation-Title",
                                          "Implementation-Version",
                                          "Implementation-Vendor",
                                          "Sealed"};
  const std::shared_ptr<Archive> archive = root_of(open_loader(id), root).archive;
  const std::string section = replaced(Ref(name).text(), '.', '/') + "/";
  const Ref values = new_strings(kAttributes.size());
  for (std::size_t i = 0; archive && i < kAttributes.size(); ++i) {
    if (const auto value = archive->manifest().find(kAttributes[i], section))
      set_element(values, i, new_string(*value));
  }
  return values.get();
}

jobject copy_library(jlong id, jstring file_name, jstring folders) {
  const auto loader = open_loader(id);
  const auto path = loader ? loader->path.copy_library(Ref(file_name).text(), Ref(folders).text()) : std::nullopt;
  return path ? new_string(*path).get() : nullptr;
}

bool asks_for_child_first(const Archive& jar) {
  const std::string order = lower_case(jar.manifest().find("Jarhost-Class-Loading").value_or("parent-first"));
  if (order != "parent-first" && order != "child-first") {
    fail(ErrorKind::BadJar,
         "Jarhost-Class-Loading in the manifest of {} is '{}'; it must be parent-first or child-first", jar.label(),
         printable(order));
  }
  return order == "child-first";
}

}  // namespace

void PluginLoader::set_up(std::string folder, int release, std::optional<std::set<std::string>> host_packages) {
  const Frame frame;
  loaders.folder = std::move(folder);
  loaders.release = release;
  loaders.host_packages = std::move(host_packages);
  loaders.shell_class = host_class("jarhost/host/PluginLoader");
  register_natives(loaders.shell_class,
                   {native<find_in_parent>("findInParent", "(Ljava/lang/String;)Ljava/lang/Class;"),
                    native<read_class>("readClass", "(JLjava/lang/String;[I)[B"),
                    native<class_entry>("classEntry", "(JLjava/lang/String;)Ljava/lang/String;"),
                    native<read_small_resource>("readSmallResource", "(JLjava/lang/String;)[B"),
                    native<resource_urls>("resourceUrls", "(JLjava/lang/String;Z)[Ljava/lang/String;"),
                    native<root_url>("rootUrl", "(JI)Ljava/lang/String;"),
                    native<package_attributes>("packageAttributes", "(JILjava/lang/String;)[Ljava/lang/String;"),
                    native<copy_library>("copyLibrary", "(JLjava/lang/String;Ljava/lang/String;)Ljava/lang/String;")});
  loaders.id_field = loaders.shell_class.field_id("id", "J");
  loaders.parent_field = find_class("java/lang/ClassLoader").field_id("parent", "Ljava/lang/ClassLoader;");
  const Ref builtin = find_class("jdk/internal/loader/BuiltinClassLoader");
  if (host_loader().is_a(builtin)) {
    loaders.find_module =
        checked(jni()->GetMethodID(builtin.as_class(), "findLoadedModule",
                                   "(Ljava/lang/String;)Ljdk/internal/loader/BuiltinClassLoader$LoadedModule;"));
    loaders.load_or_null =
        checked(jni()->GetMethodID(builtin.as_class(), "loadClassOrNull", "(Ljava/lang/String;)Ljava/lang/Class;"));
  }
}

PluginLoader::PluginLoader(const std::string& name, const OpenBundle& opened, const Limits& limits,
                           std::shared_ptr<PluginLog> log)
    : id_(++loaders.last_id),
      file_prefix_(fmt::format("{}/{}.", loaders.folder, id_)),
      child_first_(asks_for_child_first(*opened.archives.front())) {
  const auto loader = std::make_shared<OpenLoader>(opened, file_prefix_, loaders.release);
  loader->log = std::move(log);
  loader->tally = tally_;
  create_shell(name, loader->path);
  confinement_ = Confinement::of(java(), name, limits);
  const std::lock_guard lock(loaders.mutex);
  loaders.open.emplace(id_, loader);
}

void PluginLoader::create_shell(const std::string& name, const SearchPath& path) {
  const Frame frame;
  const auto& roots = path.roots();
  const Ref shell =
      loaders.shell_class.construct("(JLjava/lang/String;ZII)V", jlong{id_}, new_string(name), child_first_,
                                    static_cast<jint>(roots.size()), jint{kThreadsWithLocals});
  for (std::size_t i = 0; i < roots.size(); ++i) {
    if (!roots[i].archive || !roots[i].archive->is_signed()) continue;
    host_class("jarhost/host/Signatures");
    try {
      shell.call("checkSignatures", "(ILjava/lang/String;)V", static_cast<jint>(i), new_string(roots[i].path));
    } catch (const JavaError& error) {
      fail(ErrorKind::BadJar,
           "{} is signed, and was altered after signing: {}\nIf it is a shaded jar, leave out its "
           "libraries' META-INF/*.SF, *.RSA, *.DSA and *.EC files",
           roots[i].label(), error.what());
    }
  }
  java_ = Global(shell);
  thread_locals_ = Global(shell.field("threadLocals", "[Ljava/lang/Object;"));
}

std::vector<std::string> PluginLoader::providers(std::string_view service) const {
  return open_loader(id_)->path.providers(service);
}

void PluginLoader::close() const {
  const std::shared_ptr<OpenLoader> last = open_loader(id_);  // Its files are deleted outside the lock.
  const std::lock_guard lock(loaders.mutex);
  loaders.open.erase(id_);
}

bool is_plugin_loader(Ref loader) { return loader.is_a(loaders.shell_class); }

LoadId owner_of_loader(Ref loader) {
  for (; loader; loader = jni()->GetObjectField(loader.get(), loaders.parent_field)) {
    if (is_plugin_loader(loader)) return jni()->GetLongField(loader.get(), loaders.id_field);
    if (const LoadId maker = owner_of_class(loader.type()); maker != kNoPlugin) return maker;
  }
  return kNoPlugin;
}

LoadId owner_of_class(Ref type) { return owner_of_loader(loader_of(type)); }

LoadId owner_of_stack(Ref thread) {
  const Frame frame;
  LoadId owner = kNoPlugin;
  for (const StackFrame& running : stack_of(thread)) {
    if (const LoadId id = owner_of_class(running.type); id != kNoPlugin) owner = id;
  }
  return owner;
}

std::shared_ptr<PluginLog> log_of(LoadId id) {
  const auto loader = open_loader(id);
  return loader ? loader->log : nullptr;
}

}  // namespace jarhost::host
