#include "core/host/running/calls.hpp"

#include <ctime>
#include <future>

#include "core/host/jars/services.hpp"
#include "core/host/jvm/heap_reserve.hpp"
#include "core/host/jvm/host_classes.hpp"
#include "core/host/running/caller.hpp"
#include "core/host/support/fail.hpp"
#include "core/host/support/spare_threads.hpp"
#include "core/host/support/text.hpp"

namespace jarhost::host {
namespace {

// Each stuck call keeps a host thread for good, so a plugin may not collect them without end.
constexpr int kMostStuckCalls = 8;
// Reading a thread's CPU clock is a system call; after a plugin's first calls, one stands for this many.
constexpr std::uint64_t kCpuSampling = 64;

struct Spi {
  static jmethodID method(const char* type, const char* name, const char* signature) {
    return checked(jni()->GetMethodID(host_class(type).as_class(), name, signature));
  }

  jmethodID load = method("com/demo/spi/BootSpi", "load", "()V");
  jmethodID handle = method("jarhost/spi/Plugin", "handle", "(Ljarhost/spi/Request;)Ljarhost/spi/Response;");
  jmethodID stop = method("jarhost/spi/Plugin", "stop", "()V");
  jclass request = host_class("jarhost/spi/Request").as_class();
  jfieldID request_head = Ref(request).field_id("head", "[B");
  jfieldID request_body = Ref(request).field_id("body", "[B");
  Global no_bytes{new_bytes("")};
  Ref response = host_class("jarhost/spi/Response");
  jfieldID status = response.field_id("status", "I");
  jfieldID headers = response.field_id("headers", "Ljava/lang/String;");
  jfieldID body = response.field_id("body", "[B");
  Global out_of_memory{find_class("java/lang/OutOfMemoryError")};
};

const Spi& spi() {
  static const auto& ids = *new Spi;
  return ids;
}

std::uint64_t thread_cpu_nanoseconds() {
  timespec time{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<std::uint64_t>(time.tv_sec * 1'000'000'000 + time.tv_nsec);
}

// Printing the trace runs the exception's own methods, so this is part of the call.
Error report_exception(Instance& instance, std::string_view what, const JavaError& error) {
  const std::string heading = fmt::format("{} failed in {}", instance.title(), what);
  std::string logged = fmt::format("{}: {}", heading, error.what());
  try {
    logged = host_class("jarhost/host/Failures")
                 .call_static("withTrace", "(Ljava/lang/String;Ljava/lang/Throwable;)Ljava/lang/String;",
                              new_string(heading), error.thrown())
                 .text();
  } catch (const JavaError&) {
    logged += "\n(its stack trace cannot be printed)";
  }
  instance.spec().log->write("host", Level::Error, logged);
  // A stock JVM cannot tell who filled the heap. Most likely it is this plugin's statics, which go only with its
  // loader.
  if (instance.confinement() == nullptr && error.thrown().is_a(spi().out_of_memory.ref())) {
    release_heap_reserve();
    instance.mark_broken("it ran out of memory");
  }
  constexpr std::size_t kLongestMessage = 8192;
  return {ErrorKind::PluginFailed,
          to_utf8(to_utf16(fmt::format("{}: {}", heading, std::string_view(error.what()).substr(0, kLongestMessage))))};
}

// Set if the call failed because the JVM stopped its plugin.
std::optional<Error> failure_by_stop(Instance& instance) {
  if (instance.confinement() == nullptr) return std::nullopt;
  const std::optional<std::string> limit = instance.confinement()->broken_limit();
  if (limit) instance.mark_broken(*limit);
  if (!instance.broken()) return std::nullopt;
  if (limit && instance.take_blame())
    return Error(ErrorKind::PluginFailed, fmt::format("{} was stopped, because {}", instance.title(), *limit));
  return Error(ErrorKind::Unavailable,
               fmt::format("{} was stopped during this call, and is restarting", instance.title()));
}

// `what` is read only after a failure, so the body may change it as it goes.
template <class Body>
std::optional<Error> run_in_plugin(Instance& instance, Waiter* waiter, Clock::time_point now, bool serving,
                                   const std::string_view& what, const Body& body) {
  const Frame frame;
  const Spi& ids = spi();
  Caller& caller = Caller::current();
  caller.enter(instance, waiter, now, serving);
  std::optional<Error> failure;
  bool logged = false;
  try {
    try {
      body(ids);
    } catch (const JavaError& error) {
      failure = failure_by_stop(instance);
      logged = !failure;
      if (!failure) failure = report_exception(instance, what, error);
    }
  } catch (const Error& error) {
    failure = error;
  } catch (const std::exception& error) {
    failure.emplace(ErrorKind::Internal, error.what());
  }
  if (std::optional<Error> overriding = caller.leave()) {
    failure = std::move(overriding);
    logged = false;
  }
  instance.spec().log->end_open_lines();
  if (failure && !logged) instance.spec().log->write("host", Level::Error, failure->what());
  return failure;
}

template <class Body>
void serve(const Instance::Admission& call, Waiter* waiter, const std::string_view& what, const Body& body) {
  Counters& counters = *call->spec().counters;
  if (call->stuck() >= kMostStuckCalls) {
    fail(ErrorKind::Unavailable,
         "{} has {} calls stuck past their timeout, and takes no more until they end or it is "
         "swapped",
         call->title(), call->stuck());
  }
  const std::uint64_t weight = call.number() < kCpuSampling ? 1 : call.number() % kCpuSampling == 0 ? kCpuSampling : 0;
  const std::uint64_t cpu_before = weight == 0 ? 0 : thread_cpu_nanoseconds();
  const Confinement* meter = call->confinement();
  const std::uint64_t allocated_before = meter == nullptr ? 0 : meter->allocated_by_this_thread();
  const Clock::time_point start = Clock::now();
  const std::optional<Error> failure = run_in_plugin(*call, waiter, start, true, what, body);
  counters.count_call(Clock::now() - start);
  if (weight != 0) counters.cpu_nanoseconds += weight * (thread_cpu_nanoseconds() - cpu_before);
  if (meter != nullptr) counters.allocated_bytes += meter->allocated_by_this_thread() - allocated_before;
  if (!failure) return;
  ++counters.errors;
  throw Error(*failure);
}

// Request's `head`: one line for each part.
Ref new_request_head(const Request& request) {
  thread_local std::string head;
  head.clear();
  const auto add = [](std::string_view part) { head.append(part).push_back('\n'); };
  add(request.method);
  add(request.path.empty() ? "/" : request.path);
  add(request.query);
  for (const HeaderView& header : request.headers) {
    add(header.name);
    add(header.value);
  }
  return new_bytes(head);
}

Response read_response(JNIEnv* env, const Spi& ids, jobject java) {
  Response response{env->GetIntField(java, ids.status), {}, Ref(env->GetObjectField(java, ids.body)).bytes()};
  const std::string headers = Ref(env->GetObjectField(java, ids.headers)).text();
  for (std::string_view rest = headers; !rest.empty();) {
    const std::size_t name_end = rest.find('\n');
    const std::size_t value_end = rest.find('\n', name_end + 1);
    if (value_end == std::string_view::npos) break;
    response.headers.emplace_back(rest.substr(0, name_end), rest.substr(name_end + 1, value_end - name_end - 1));
    rest.remove_prefix(value_end + 1);
  }
  return response;
}

Ref new_context(const std::string& name, const std::vector<Setting>& settings, const std::string& data_folder) {
  const Ref config = find_class("java/util/HashMap").construct("()V");
  for (const Setting& setting : settings) {
    config.call("put", "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;", new_string(setting.key),
                new_string(setting.value));
  }
  const Ref logger = host_class("jarhost/host/ContextLogger").construct("(Ljava/lang/String;)V", new_string(name));
  return host_class("jarhost/spi/Context")
      .construct("(Ljava/lang/String;Ljava/util/Map;Ljava/lang/String;Ljava/lang/System$Logger;)V", new_string(name),
                 config, new_string(data_folder), logger);
}

// The outcome of a call on another thread: its own, or the watchdog's if that comes first.
class FirstOutcome final : public Waiter {
 public:
  void abandon(const Error& error) override { set(error); }
  void set(const std::optional<Error>& failure) {
    std::call_once(once_, [&] { promise_.set_value(failure); });
  }
  std::optional<Error> wait() { return future_.get(); }

 private:
  std::once_flag once_;
  std::promise<std::optional<Error>> promise_;
  std::future<std::optional<Error>> future_ = promise_.get_future();
};

}  // namespace

void execute_providers(const Instance::Admission& call, Waiter* waiter) {
  if (call->providers().empty()) {
    fail(ErrorKind::NoProvider, "{} has no provider: META-INF/services/{} names none{}", call->title(), kBootService,
         call->handler() ? fmt::format("; its handler is at /p/{}/", call->spec().name) : "");
  }
  std::string_view running;
  serve(call, waiter, running, [&](const Spi& ids) {
    JNIEnv* env = jni();
    for (const auto& provider : call->providers()) {
      running = provider->name;
      jmethodID constructor = provider->constructor;
      if (constructor == nullptr) {
        call->load(*provider);
        provider->constructor = constructor =
            checked(env->GetMethodID(provider->type.ref().as_class(), "<init>", "()V"));
      }
      jobject object = env->NewObject(provider->type.ref().as_class(), constructor);
      check_pending(env);
      env->CallVoidMethod(object, ids.load);
      check_pending(env);
    }
  });
}

Response call_handler(const Instance::Admission& call, const Request& request, Waiter* waiter) {
  if (!call->handler()) {
    fail(ErrorKind::NoProvider, "{} has no handler: META-INF/services/{} names none", call->title(), kHandlerService);
  }
  if (request.body.size() > kMaxCallBodyBytes) {
    fail(ErrorKind::TooLarge, "the body is past the limit of {}", in_units(kMaxCallBodyBytes));
  }
  Response response;
  serve(call, waiter, "handle()", [&](const Spi& ids) {
    JNIEnv* env = jni();
    // Filling the fields is cheaper than entering Java for the constructor.
    jobject java_request = checked(env->AllocObject(ids.request));
    env->SetObjectField(java_request, ids.request_head, new_request_head(request).get());
    env->SetObjectField(java_request, ids.request_body,
                        request.body.empty() ? ids.no_bytes.get() : new_bytes(request.body).get());
    jobject java_response = env->CallObjectMethod(call->handler().get(), ids.handle, java_request);
    check_pending(env);
    if (java_response == nullptr) fail(ErrorKind::PluginFailed, "{} returned null from handle()", call->title());
    response = read_response(env, ids, java_response);
  });
  return response;
}

void call_apart(const std::shared_ptr<Instance>& instance, std::string what, std::function<void()> body) {
  const auto outcome = std::make_shared<FirstOutcome>();
  static auto& threads = *new SpareThreads("jarhost-apart");
  const bool started = threads.try_run([outcome, call = std::make_shared<Instance::Admission>(instance),
                                        what = std::move(what), body = std::move(body)]() mutable {
    std::optional<Error> failure;
    try {
      failure = run_in_plugin(**call, outcome.get(), Clock::now(), false, what, [&](const Spi&) { body(); });
    } catch (const Error& error) {
      failure.emplace(error.kind(), error.what());
    }
    // Nothing of the plugin may be held by the time its unloader goes on.
    body = nullptr;
    call.reset();
    outcome->set(failure);
  });
  if (!started) fail(ErrorKind::Unavailable, "no thread can be started for {}", instance->title());
  if (const std::optional<Error> failure = outcome->wait()) throw Error(*failure);
}

void start_handler(const std::shared_ptr<Instance>& instance, std::span<const Setting> settings,
                   const std::string& data_folder) {
  if (!instance->handler_class()) return;
  const auto started = std::make_shared<Global>();
  call_apart(instance, "start()",
             [instance, started, copy = std::vector(settings.begin(), settings.end()), data_folder] {
               const Ref handler = instance->handler_class().construct("()V");
               handler.call("start", "(Ljarhost/spi/Context;)V", new_context(instance->spec().name, copy, data_folder));
               *started = Global(handler);
             });
  instance->set_handler(started->ref());
}

void stop_handler(const std::shared_ptr<Instance>& instance) {
  // The interface's own stop() does nothing, which needs no thread.
  if (!instance->handler() ||
      checked(jni()->GetMethodID(instance->handler_class().as_class(), "stop", "()V")) == spi().stop)
    return;
  call_apart(instance, "stop()", [instance] { instance->handler().call("stop", "()V"); });
}

}  // namespace jarhost::host
