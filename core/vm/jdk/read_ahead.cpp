#include "core/vm/jdk/read_ahead.hpp"

#include <pthread.h>
#include <sched.h>

#include <array>
#include <mutex>

#include "core/vm/base/text.hpp"
#include "core/vm/interpreter/code.hpp"
#include "core/vm/loading/loading.hpp"
#include "core/vm/runtime/exceptions.hpp"
#include "core/vm/runtime/safepoint.hpp"

namespace jarhost::vm {
namespace {

struct Classes {
  std::string_view package;
  std::string_view names;
};

// Builds the module graph in a few huge methods, which all run.
constexpr std::string_view kModuleTable = "jdk/internal/module/SystemModules$default";

// From `-verbose:class`: what the module system needs, and nearly every program after it. Only a hint, so a JDK that
// lacks one of these, or needs more, does no harm.
constexpr std::array kWanted{
    Classes{"jdk/internal/module",
            "ModuleBootstrap ModulePatcher ModuleBootstrap$Counters ArchivedBootLayer ArchivedModuleGraph "
            "SystemModuleFinders SystemModulesMap SystemModules Builder ModuleTarget ModuleHashes "
            "ModuleHashes$Builder ModuleResolution SystemModuleFinders$2 ModuleReferenceImpl ModuleHashes$HashSupplier "
            "SystemModuleFinders$3 SystemModuleFinders$SystemModuleFinder ServicesCatalog Modules ModuleLoaderMap "
            "ModuleLoaderMap$Mapper ModuleLoaderMap$Modules ServicesCatalog$ServiceProvider"},
    Classes{"java/lang/module",
            "ModuleDescriptor ModuleDescriptor$1 ModuleDescriptor$Requires ModuleDescriptor$Exports "
            "ModuleDescriptor$Opens ModuleDescriptor$Provides ModuleDescriptor$Version ModuleDescriptor$Modifier "
            "ModuleDescriptor$Requires$Modifier ModuleReference ModuleFinder Configuration ResolvedModule"},
    Classes{"sun/invoke/util", "VerifyAccess"},
    Classes{"java/lang/reflect", "Modifier"},
    Classes{"jdk/internal/access", "JavaLangModuleAccess JavaNetUriAccess JavaSecurityAccess JavaNetURLAccess"},
    Classes{"java/io", "File DefaultFileSystem FileSystem UnixFileSystem File$PathStatus IOException"},
    Classes{"java/lang",
            "AbstractStringBuilder StringBuilder Enum ClassLoader$ParallelLoaders Boolean ModuleLayer "
            "ModuleLayer$Controller Exception RuntimeException ReflectiveOperationException ClassNotFoundException "
            "IllegalArgumentException SecurityException Package Package$VersionInfo Class$ReflectionData Class$Atomic "
            "Shutdown"},
    Classes{"jdk/internal/util", "ArraysSupport Preconditions"},
    Classes{"java/net", "URI URI$1 URL URLStreamHandlerFactory URL$DefaultFactory URL$3 URLStreamHandler"},
    Classes{"java/util",
            "ImmutableCollections$SetN$SetNIterator ImmutableCollections$List12 ArrayList ImmutableCollections$Set12$1 "
            "Collections$UnmodifiableMap Optional HashSet Queue Deque ArrayDeque WeakHashMap WeakHashMap$Entry "
            "Collections$SetFromMap WeakHashMap$KeySet HexFormat AbstractMap$1 AbstractMap$1$1 ListIterator "
            "ImmutableCollections$ListItr HashMap$KeySet HashMap$KeyIterator Locale"},
    Classes{"java/util/function", "Supplier Function"},
    Classes{
        "jdk/internal/loader",
        "BootLoader NativeLibraries ClassLoaderHelper ClassLoaders ArchivedClassLoaders BuiltinClassLoader "
        "ClassLoaders$BootClassLoader ClassLoaders$PlatformClassLoader URLClassPath ClassLoaders$AppClassLoader "
        "AbstractClassLoaderValue ClassLoaderValue BuiltinClassLoader$LoadedModule AbstractClassLoaderValue$Memoizer"},
    Classes{
        "java/security",
        "SecureClassLoader ProtectionDomain ProtectionDomain$JavaSecurityAccessImpl CodeSource ProtectionDomain$Key "
        "Principal"},
    Classes{"java/security/cert", "Certificate"},
    Classes{"java/lang/ref", "WeakReference SoftReference"},
    Classes{"sun/net/www", "ParseUtil"},
    Classes{"sun/net/www/protocol/file", "Handler"},
    Classes{"sun/net/util", "IPAddressUtil URLUtil"},
    Classes{"sun/net/www/protocol/jar", "Handler"},
    Classes{"java/util/concurrent", "CopyOnWriteArrayList"},
    Classes{"java/lang/invoke",
            "StringConcatFactory StringConcatFactory$1 StringConcatFactory$2 StringConcatFactory$3"},
    Classes{"sun/util/locale", "BaseLocale LocaleUtils"},
};

std::mutex read_ahead_mutex;
bool is_read_ahead_over = false;

void read_ahead(Thread& thread, std::string_view name) {
  Class* type = nullptr;
  std::unique_lock lock{read_ahead_mutex};
  if (is_read_ahead_over) return;
  const InJava in_java{thread};
  try {
    type = try_load_class(thread, boot_loader(), name);
  } catch (const JavaThrow&) {
    thread.take_exception();  // Whoever needs the class will meet it too.
  }
  lock.unlock();
  if (type == nullptr) return;
  for (Method& method : type->methods) {
    if (name == kModuleTable || method.name == "<clinit>") code_of(method);
  }
}

void* read_all_ahead(void*) {
  Thread* thread = attach_thread();
  if (thread == nullptr) return nullptr;
  read_ahead(*thread, kModuleTable);
  for (const Classes& classes : kWanted) {
    for (const std::string& name : split_list(classes.names, ' ')) {
      read_ahead(*thread, fmt::format("{}/{}", classes.package, name));
    }
  }
  leave_native(*thread);
  detach_thread(*thread, *thread);
  return nullptr;
}

}  // namespace

void start_read_ahead() {
  // Left to itself, the scheduler often queues a new thread behind its parent.
  cpu_set_t other_cores{};
  sched_getaffinity(0, sizeof other_cores, &other_cores);
  CPU_CLR(sched_getcpu(), &other_cores);
  if (CPU_COUNT(&other_cores) == 0) return;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setaffinity_np(&attributes, sizeof other_cores, &other_cores);
  pthread_t started{};
  pthread_create(&started, &attributes, read_all_ahead, nullptr);  // If not, each class is loaded when it is needed.
  pthread_attr_destroy(&attributes);
}

void stop_read_ahead(Thread& thread) {
  const InNative in_native{thread};
  const std::lock_guard lock{read_ahead_mutex};
  is_read_ahead_over = true;
}

}  // namespace jarhost::vm
