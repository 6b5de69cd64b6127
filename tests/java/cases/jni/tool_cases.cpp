// The C side of ToolInterface.java.
#include <jvmti.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>

namespace {

jvmtiEnv* tool(JNIEnv* env) {
  static jvmtiEnv* const jvmti = [env] {
    JavaVM* vm = nullptr;
    void* made = nullptr;
    env->GetJavaVM(&vm);
    vm->GetEnv(&made, JVMTI_VERSION_1_2);
    return static_cast<jvmtiEnv*>(made);
  }();
  return jvmti;
}

std::string taken(JNIEnv* env, char* text) {
  std::string copy = text == nullptr ? "-" : text;
  tool(env)->Deallocate(reinterpret_cast<unsigned char*>(text));
  return copy + " ";
}

std::string signature_of(JNIEnv* env, jclass type) {
  char* signature = nullptr;
  tool(env)->GetClassSignature(type, &signature, nullptr);
  return taken(env, signature);
}

std::string prepared;

}  // namespace

extern "C" {

JNIEXPORT jstring Java_jni_ToolInterface_describe(JNIEnv* env, jclass /*self*/, jclass type) {
  jint status = 0;
  jint count = 0;
  jobject loader = nullptr;
  jfieldID* fields = nullptr;
  tool(env)->GetClassStatus(type, &status);
  tool(env)->GetClassLoader(type, &loader);
  const jvmtiError error = tool(env)->GetClassFields(type, &count, &fields);
  std::string text = signature_of(env, type) + std::to_string(status) + (loader == nullptr ? " boot " : " app ") +
                     std::to_string(error) + " ";
  for (jfieldID field : std::span(fields, count)) {
    std::array<char*, 3> names{};
    jint modifiers = 0;
    tool(env)->GetFieldName(type, field, &names[0], &names[1], &names[2]);
    tool(env)->GetFieldModifiers(type, field, &modifiers);
    for (char* name : names) text += taken(env, name);
    text += std::to_string(modifiers & 0xff) + " ";  // HotSpot adds a bit of its own.
  }
  return env->NewStringUTF(text.c_str());
}

JNIEXPORT jstring Java_jni_ToolInterface_stack(JNIEnv* env, jclass /*self*/, jthread thread) {
  std::array<jvmtiFrameInfo, 6> frames{};
  jint count = 0;
  std::string text = std::to_string(tool(env)->GetStackTrace(thread, 0, frames.size(), frames.data(), &count)) + " ";
  for (const jvmtiFrameInfo& frame : std::span(frames.data(), count)) {
    jclass holder = nullptr;
    char* name = nullptr;
    tool(env)->GetMethodDeclaringClass(frame.method, &holder);
    tool(env)->GetMethodName(frame.method, &name, nullptr, nullptr);
    text += signature_of(env, holder) + taken(env, name) + std::to_string(frame.location) + " ";
  }
  return env->NewStringUTF(text.c_str());
}

JNIEXPORT jstring Java_jni_ToolInterface_preparedDuring(JNIEnv* env, jclass /*self*/, jobject action) {
  jvmtiEventCallbacks callbacks{};
  callbacks.ClassPrepare = [](jvmtiEnv* /*jvmti*/, JNIEnv* here, jthread /*thread*/, jclass type) {
    const std::string signature = signature_of(here, type);
    if (signature.starts_with("Ljni/")) prepared += signature;
  };
  tool(env)->SetEventCallbacks(&callbacks, sizeof callbacks);
  tool(env)->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_CLASS_PREPARE, nullptr);
  env->CallVoidMethod(action, env->GetMethodID(env->FindClass("java/lang/Runnable"), "run", "()V"));
  tool(env)->SetEventNotificationMode(JVMTI_DISABLE, JVMTI_EVENT_CLASS_PREPARE, nullptr);
  return env->NewStringUTF(prepared.c_str());
}

JNIEXPORT jboolean Java_jni_ToolInterface_isListed(JNIEnv* env, jclass /*self*/, jclass type, jthread thread) {
  jint class_count = 0;
  jint thread_count = 0;
  jclass* classes = nullptr;
  jthread* threads = nullptr;
  tool(env)->GetLoadedClasses(&class_count, &classes);
  tool(env)->GetAllThreads(&thread_count, &threads);
  tool(env)->ForceGarbageCollection();
  return std::any_of(classes, classes + class_count, [&](jclass one) { return env->IsSameObject(one, type); }) &&
         std::any_of(threads, threads + thread_count, [&](jthread one) { return env->IsSameObject(one, thread); });
}
}
