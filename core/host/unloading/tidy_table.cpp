// Every place in the JDK where a plugin can leave something of its own, in the order of tidying.
#include "core/host/unloading/rules.hpp"

namespace jarhost::host {
namespace {

constexpr const char* kMap = "Ljava/util/Map;";
constexpr const char* kHashtable = "Ljava/util/Hashtable;";
constexpr const char* kBeanCache = "Lcom/sun/beans/util/Cache;";
constexpr const char* kHandle = "Ljava/lang/invoke/MethodHandle;";
constexpr const char* kHandles = "[Ljava/lang/invoke/MethodHandle;";
constexpr const char* kLevel = "Ljava/util/logging/Level;";

// Fields only: the getters would finish setting up the logging framework.
Ref level_of(Ref logger) {
  return logger ? logger.field("config", "Ljava/util/logging/Logger$ConfigurationData;").field("levelObject", kLevel)
                : Ref();
}
Ref root_logger(Ref manager_class) {
  return manager_class.static_field("manager", "Ljava/util/logging/LogManager;")
      .field("rootLogger", "Ljava/util/logging/Logger;");
}
Ref global_logger(Ref logger_class) { return logger_class.static_field("global", "Ljava/util/logging/Logger;"); }
Ref info_level(Ref /*type*/) { return find_class("java/util/logging/Level").static_field("INFO", kLevel); }

constexpr SlotAccess kRootLevel{
    [](Ref type) {
      const Ref level = level_of(root_logger(type));
      return level ? level : info_level(type);
    },
    [](Ref type, Ref level) { root_logger(type).call("setLevel", "(Ljava/util/logging/Level;)V", level); }, info_level,
    [](Ref level) { return level.call_number("intValue", "()I") > info_level({}).call_number("intValue", "()I"); }};
constexpr SlotAccess kGlobalLevel{
    [](Ref type) { return level_of(global_logger(type)); },
    [](Ref type, Ref level) { global_logger(type).call("setLevel", "(Ljava/util/logging/Level;)V", level); }};
constexpr SlotAccess kPolicy{
    [](Ref type) {
      return type.static_field("policyInfo", "Ljava/security/Policy$PolicyInfo;")
          .field("policy", "Ljava/security/Policy;");
    },
    [](Ref type, Ref policy) { type.call_static("setPolicy", "(Ljava/security/Policy;)V", policy); }};
constexpr SlotAccess kProxySelector{
    nullptr, nullptr, [](Ref /*type*/) { return find_class("sun/net/spi/DefaultProxySelector").construct("()V"); }};
constexpr SlotAccess kHostnameVerifier{
    nullptr, nullptr, [](Ref /*type*/) {
      return find_class("javax/net/ssl/HttpsURLConnection$DefaultHostnameVerifier").construct("()V");
    }};

// clang-format off
constexpr TidyRule kTidyRules[]{
    // First let the plugin finish its own work, then end whatever could register something again.
    {"shutdown hook", "java/lang/ApplicationShutdownHooks", run_shutdown_hooks, "hooks", "Ljava/util/IdentityHashMap;"},
    {"delayed task", "java/util/concurrent/CompletableFuture$Delayer", cancel_delayed_tasks,
     "delayer", "Ljava/util/concurrent/ScheduledThreadPoolExecutor;"},
    {"thread", "java/lang/Thread", stop_threads},
    {"thread context", "java/lang/Thread", release_shared_threads},
    {"thread group", "java/lang/ThreadGroup", remove_thread_groups},

    // JVM-wide defaults get back what was there before.
    {"System.out", "java/lang/System", restore_default, "out", "Ljava/io/PrintStream;"},
    {"System.err", "java/lang/System", restore_default, "err", "Ljava/io/PrintStream;"},
    {"System.in", "java/lang/System", restore_default, "in", "Ljava/io/InputStream;"},
    {"system properties", "java/lang/System", restore_default, "props", "Ljava/util/Properties;"},
    {"security manager", "java/lang/System", restore_default, "security", "Ljava/lang/SecurityManager;"},
    {"default exception handler", "java/lang/Thread", restore_default,
     "defaultUncaughtExceptionHandler", "Ljava/lang/Thread$UncaughtExceptionHandler;"},
    {"default locale", "java/util/Locale", restore_default, "defaultLocale", "Ljava/util/Locale;"},
    {"display locale", "java/util/Locale", restore_default, "defaultDisplayLocale", "Ljava/util/Locale;"},
    {"format locale", "java/util/Locale", restore_default, "defaultFormatLocale", "Ljava/util/Locale;"},
    {"default time zone", "java/util/TimeZone", restore_default, "defaultTimeZone", "Ljava/util/TimeZone;"},
    {"authenticator", "java/net/Authenticator", restore_default, "theAuthenticator", "Ljava/net/Authenticator;"},
    {"cookie handler", "java/net/CookieHandler", restore_default, "cookieHandler", "Ljava/net/CookieHandler;"},
    {"proxy selector", "java/net/ProxySelector", restore_default,
     "theProxySelector", "Ljava/net/ProxySelector;", kProxySelector},
    {"response cache", "java/net/ResponseCache", restore_default, "theResponseCache", "Ljava/net/ResponseCache;"},
    {"URL handler factory", "java/net/URL", restore_default, "factory", "Ljava/net/URLStreamHandlerFactory;"},
    {"content handler factory", "java/net/URLConnection", restore_default,
     "factory", "Ljava/net/ContentHandlerFactory;"},
    {"file name map", "java/net/URLConnection", restore_default, "fileNameMap", "Ljava/net/FileNameMap;"},
    {"socket factory", "java/net/Socket", restore_default, "factory", "Ljava/net/SocketImplFactory;"},
    {"server socket factory", "java/net/ServerSocket", restore_default, "factory", "Ljava/net/SocketImplFactory;"},
    {"datagram socket factory", "java/net/DatagramSocket", restore_default,
     "factory", "Ljava/net/DatagramSocketImplFactory;"},
    {"host name verifier", "javax/net/ssl/HttpsURLConnection", restore_default,
     "defaultHostnameVerifier", "Ljavax/net/ssl/HostnameVerifier;", kHostnameVerifier},
    {"HTTPS socket factory", "javax/net/ssl/HttpsURLConnection", restore_default,
     "defaultSSLSocketFactory", "Ljavax/net/ssl/SSLSocketFactory;"},
    {"default SSL context", "javax/net/ssl/SSLContext", restore_default,
     "defaultContext", "Ljavax/net/ssl/SSLContext;"},
    {"security policy", "java/security/Policy", restore_default, nullptr, "Ljava/security/Policy;", kPolicy},
    {"login configuration", "javax/security/auth/login/Configuration", restore_default,
     "configuration", "Ljavax/security/auth/login/Configuration;"},
    {"serialization filter", "java/io/ObjectInputFilter$Config", restore_default,
     "serialFilter", "Ljava/io/ObjectInputFilter;"},
    {"JNDI context builder", "javax/naming/spi/NamingManager", restore_default,
     "initctx_factory_builder", "Ljavax/naming/spi/InitialContextFactoryBuilder;"},
    {"JNDI object builder", "com/sun/naming/internal/NamingManagerHelper", restore_default,
     "object_factory_builder", "Ljavax/naming/spi/ObjectFactoryBuilder;"},
    {"RMI socket factory", "java/rmi/server/RMISocketFactory", restore_default,
     "factory", "Ljava/rmi/server/RMISocketFactory;"},
    {"RMI failure handler", "java/rmi/server/RMISocketFactory", restore_default,
     "handler", "Ljava/rmi/server/RMIFailureHandler;"},
    {"JDBC log writer", "java/sql/DriverManager", restore_default, "logWriter", "Ljava/io/PrintWriter;"},
    {"JDBC log stream", "java/sql/DriverManager", restore_default, "logStream", "Ljava/io/PrintStream;"},
    {"root logging level", "java/util/logging/LogManager", restore_default, nullptr, kLevel, kRootLevel},
    {"global logging level", "java/util/logging/Logger", restore_default, nullptr, kLevel, kGlobalLevel},

    // Registries lose the plugin's entries.
    {"system property", "java/lang/System", purge_system_properties, "props", "Ljava/util/Properties;"},
    {"JDBC driver", "java/sql/DriverManager", purge_static,
     "registeredDrivers", "Ljava/util/concurrent/CopyOnWriteArrayList;"},
    {"URL handler", "java/net/URL", purge_static, "handlers", kHashtable},
    {"content handler", "java/net/URLConnection", purge_static, "handlers", kHashtable},
    {"signal handler", "jdk/internal/misc/Signal", restore_signal_handlers, "handlers", kHashtable},
    {"logging", "java/util/logging/LogManager", tidy_loggers},
    {"security provider", "sun/security/jca/Providers", remove_security_providers,
     "providerList", "Lsun/security/jca/ProviderList;"},
    {"MBean", "javax/management/MBeanServerFactory", remove_mbeans},
    {"MBean listener", "sun/management/ManagementFactoryHelper", remove_platform_listeners},
    {"MBean listener", "sun/management/MemoryImpl", remove_platform_listeners},
    {"time zone provider", "java/time/zone/ZoneRulesProvider", remove_zone_rules,
     "PROVIDERS", "Ljava/util/concurrent/CopyOnWriteArrayList;"},
    {"image provider", "javax/imageio/spi/IIORegistry", remove_image_providers},

    // Caches that hold classes strongly or softly.
    {"open jar", "sun/net/www/protocol/jar/JarFileFactory", close_cached_jars, "fileCache", "Ljava/util/HashMap;"},
    {"resource bundle", "java/util/ResourceBundle", purge_static, "cacheList", "Ljava/util/concurrent/ConcurrentMap;"},
    {"bean cache", "java/beans/Introspector", flush_bean_info},
    {"bean cache", "com/sun/beans/introspect/ClassInfo", clear_static, "CACHE", kBeanCache},
    {"bean cache", "com/sun/beans/finder/MethodFinder", clear_static, "CACHE", kBeanCache},
    {"bean cache", "com/sun/beans/finder/ConstructorFinder", clear_static, "CACHE", kBeanCache},
    {"bean cache", "com/sun/beans/TypeResolver", clear_static, "CACHE", "Lcom/sun/beans/WeakCache;"},
    {"class value", "java/lang/ClassValue$ClassValueMap", remove_class_values},
    {"method handle", "java/lang/runtime/ObjectMethods", forget_adaptation, "OBJECT_EQ", kHandle},
    {"method handle", "java/lang/runtime/ObjectMethods", forget_adaptation, "OBJECTS_EQUALS", kHandle},
    {"method handle", "java/lang/runtime/ObjectMethods", forget_adaptation, "OBJECTS_HASHCODE", kHandle},
    {"method handle", "java/lang/runtime/ObjectMethods", forget_adaptation, "OBJECTS_TOSTRING", kHandle},
    {"method handle", "java/lang/invoke/MethodHandleImpl", forget_adaptation, "ARRAYS", kHandles},
    {"method handle", "java/lang/invoke/MethodHandleImpl", forget_adaptation, "HANDLES", kHandles},
    {"method handle", "java/lang/invoke/MethodHandles", forget_adaptation, "IDENTITY_MHS", kHandles},
    {"method handle", "java/lang/invoke/MethodHandles", forget_adaptation, "ZERO_MHS", kHandles},
    {"provider check", "javax/crypto/JceSecurity", purge_static, "verificationResults", kMap},
};
// clang-format on

}  // namespace

std::span<const TidyRule> tidy_rules() { return kTidyRules; }

}  // namespace jarhost::host
