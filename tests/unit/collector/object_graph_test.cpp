// Random object graphs, changed between collections of every kind, must stay equal to a model of them.
#include <gtest/gtest.h>
#include <jni.h>
#include <rapidcheck/gtest.h>

#include <array>
#include <set>
#include <tuple>
#include <vector>

namespace jarhost {
namespace {

JNIEnv* start_jvm() {
  std::array<std::string, 4> texts{"-Djava.home=" JARHOST_JDK, "-Xmx64m", "-Xmn1m", "-Xjarhost:verify-heap"};
  std::vector<JavaVMOption> options;
  options.reserve(texts.size());
  for (std::string& text : texts) options.push_back({text.data(), nullptr});
  JavaVMInitArgs arguments{JNI_VERSION_10, static_cast<jint>(options.size()), options.data(), JNI_FALSE};
  JavaVM* vm = nullptr;
  void* env = nullptr;
  if (JNI_CreateJavaVM(&vm, &env, &arguments) != JNI_OK) throw std::runtime_error("the JVM did not start");
  return static_cast<JNIEnv*>(env);
}

// Each node is an Object[], known by a weak reference. Node 0 is the root.
class Graph {
 public:
  static constexpr int kNull = -1;

  Graph() : root_(env_->NewGlobalRef(local(add_node(8)))) {}
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph() {
    env_->DeleteGlobalRef(root_);
    for (const Node& node : nodes_) env_->DeleteWeakGlobalRef(node.weak);
  }

  void apply(unsigned action, unsigned first, unsigned second) {
    const std::set<int> live = reachable();
    const auto pick = [&](unsigned number) { return *std::next(live.begin(), static_cast<int>(number % live.size())); };
    env_->PushLocalFrame(8);
    switch (action % 16) {
      case 0: collect_fully(live); break;
      case 1:
      case 2: env_->DeleteLocalRef(env_->NewByteArray(static_cast<jsize>(first % 200'000))); break;
      case 3: make_garbage(); break;
      case 4: link(pick(first), second, kNull); break;
      case 5:
      case 6:
      case 7: link(pick(first), second, pick(second / 7)); break;
      case 8: link(pick(first), second, add_node(1 + second % 100'000)); break;  // Some are born old.
      default: link(pick(first), second, add_node(1 + second % 6)); break;
    }
    env_->PopLocalFrame(nullptr);
  }

  void check() {
    for (const int number : reachable()) {
      env_->PushLocalFrame(8);
      const Node& node = nodes_[number];
      jobjectArray array = local(number);
      RC_ASSERT(array != nullptr);
      RC_ASSERT(env_->GetArrayLength(array) == node.length);
      RC_ASSERT(hash_of(array) == node.hash);
      for (const auto& [index, target] : node.edges) {
        jobject element = env_->GetObjectArrayElement(array, index);
        RC_ASSERT((element == nullptr) == (target == kNull));
        if (target != kNull) RC_ASSERT(env_->IsSameObject(element, nodes_[target].weak) == JNI_TRUE);
      }
      env_->PopLocalFrame(nullptr);
    }
  }

 private:
  struct Node {
    jweak weak;
    jsize length;
    jint hash;
    std::map<jsize, int> edges;
  };

  jobjectArray local(int number) { return static_cast<jobjectArray>(env_->NewLocalRef(nodes_[number].weak)); }

  jint hash_of(jobject object) {
    return env_->CallStaticIntMethod(
        system_, env_->GetStaticMethodID(system_, "identityHashCode", "(Ljava/lang/Object;)I"), object);
  }

  // The local reference keeps it until it is linked.
  int add_node(unsigned length) {
    jobject array = env_->NewObjectArray(static_cast<jsize>(length), object_, nullptr);
    nodes_.push_back({env_->NewWeakGlobalRef(array), static_cast<jsize>(length), hash_of(array), {}});
    return static_cast<int>(nodes_.size() - 1);
  }

  void link(int from, unsigned place, int to) {
    const auto index = static_cast<jsize>(place % nodes_[from].length);
    nodes_[from].edges[index] = to;
    env_->SetObjectArrayElement(local(from), index, to == kNull ? nullptr : local(to));
  }

  // Enough for a minor collection.
  void make_garbage() {
    for (int i = 0; i < 300; ++i) env_->DeleteLocalRef(env_->NewByteArray(4000));
  }

  void collect_fully(const std::set<int>& live) {
    env_->CallStaticVoidMethod(system_, env_->GetStaticMethodID(system_, "gc", "()V"));
    for (int number = 0; number < static_cast<int>(nodes_.size()); ++number) {
      RC_ASSERT((env_->IsSameObject(nodes_[number].weak, nullptr) == JNI_FALSE) == live.contains(number));
    }
  }

  [[nodiscard]] std::set<int> reachable() const {
    std::set<int> seen{0};
    for (std::vector<int> work{0}; !work.empty();) {
      const Node& node = nodes_[work.back()];
      work.pop_back();
      for (const auto& [index, target] : node.edges) {
        if (target != kNull && seen.insert(target).second) work.push_back(target);
      }
    }
    return seen;
  }

  static JNIEnv* shared_env() {
    static JNIEnv* const env = start_jvm();
    return env;
  }

  JNIEnv* env_ = shared_env();
  jclass object_ = env_->FindClass("java/lang/Object");
  jclass system_ = env_->FindClass("java/lang/System");
  std::vector<Node> nodes_;
  jobject root_;
};

RC_GTEST_PROP(Collector, KeepsWhatIsReachableIntactAndFreesTheRest, ()) {
  const auto any = rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<unsigned>());
  const auto steps =
      *rc::gen::container<std::vector<std::tuple<unsigned, unsigned, unsigned>>>(rc::gen::tuple(any, any, any));
  Graph graph;
  for (const auto& [action, first, second] : steps) {
    graph.apply(action, first, second);
    if (action % 16 <= 3) graph.check();
  }
  graph.check();
}

}  // namespace
}  // namespace jarhost
