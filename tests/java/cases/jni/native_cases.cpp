// The C side of NativeCalls.java.
#include <jni.h>

#include <array>
#include <atomic>
#include <string>
#include <thread>

namespace {

constexpr const char* kSample = "jni/NativeCalls$Sample";

jlong not_a_reference = 0;

void collect(JNIEnv* env) {
  jclass sample = env->FindClass(kSample);
  env->CallStaticVoidMethod(sample, env->GetStaticMethodID(sample, "collect", "()V"));
}

std::string text_of(JNIEnv* env, jobject string) {
  const char* chars = env->GetStringUTFChars(static_cast<jstring>(string), nullptr);
  std::string text = chars;
  env->ReleaseStringUTFChars(static_cast<jstring>(string), chars);
  return text;
}

jint twice(JNIEnv* /*env*/, jclass /*type*/, jint value) { return 2 * value; }

}  // namespace

extern "C" {

JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* /*reserved*/) {
  JNIEnv* env = nullptr;
  vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_1_8);
  const JNINativeMethod method{const_cast<char*>("registered"), const_cast<char*>("(I)I"),
                               reinterpret_cast<void*>(twice)};
  env->RegisterNatives(env->FindClass("jni/NativeCalls"), &method, 1);
  return JNI_VERSION_1_8;
}

JNIEXPORT jdouble Java_jni_NativeCalls_spill(JNIEnv* env, jclass /*type*/, jint a, jdouble b, jlong c, jfloat d,
                                             jbyte e, jdouble f, jshort g, jfloat h, jchar i, jdouble j, jboolean k,
                                             jfloat l, jintArray m, jdouble n, jlong o, jfloat p, jobject q, jdouble r,
                                             jint s, jfloat t) {
  collect(env);
  jint element = 0;
  env->GetIntArrayRegion(m, 0, 1, &element);
  double digest = q == nullptr ? 1 : 0;
  const auto mix = [&](auto... values) { ((digest = digest * 3 + static_cast<double>(values)), ...); };
  mix(a, b, c, d, e, f, g, h, i, j, k, l, element, n, o, p, r, s, t);
  return digest;
}

// These two give more bits than Java expects, as a C compiler may.
JNIEXPORT jint Java_jni_NativeCalls_narrow__I(JNIEnv* /*env*/, jclass /*type*/, jint value) { return value; }
JNIEXPORT jint Java_jni_NativeCalls_truth(JNIEnv* /*env*/, jclass /*type*/, jint value) { return value; }
JNIEXPORT jfloat Java_jni_NativeCalls_narrow__D(JNIEnv* /*env*/, jclass /*type*/, jdouble value) {
  return static_cast<jfloat>(value);
}

JNIEXPORT jboolean Java_jni_NativeCalls_holds_1own_1lock_00024(JNIEnv* env, jobject self) {
  jclass thread = env->FindClass("java/lang/Thread");
  return env->CallStaticBooleanMethod(thread, env->GetStaticMethodID(thread, "holdsLock", "(Ljava/lang/Object;)Z"),
                                      self);
}

JNIEXPORT jobject Java_jni_NativeCalls_build(JNIEnv* env, jclass /*type*/) {
  jclass type = env->FindClass(kSample);
  jobject sample = env->NewObject(type, env->GetMethodID(type, "<init>", "(BCFJLjava/lang/String;)V"), -1, 'c', 1.5F,
                                  jlong{1} << 35, env->NewStringUTF("text"));
  jfieldID small = env->GetFieldID(type, "small", "B");
  jfieldID shared = env->GetStaticFieldID(type, "shared", "J");
  const jvalue seven{.i = 7};
  env->SetBooleanField(sample, env->GetFieldID(type, "flag", "Z"), JNI_TRUE);
  env->SetStaticLongField(type, shared, env->GetStaticLongField(type, shared) + env->GetByteField(sample, small));
  env->SetDoubleField(sample, env->GetFieldID(type, "real", "D"),
                      env->CallStaticFloatMethodA(type, env->GetStaticMethodID(type, "half", "(I)F"), &seven));
  return sample;
}

JNIEXPORT jstring Java_jni_NativeCalls_dispatch(JNIEnv* env, jclass /*type*/, jobject sample) {
  jclass base = env->GetSuperclass(env->GetObjectClass(sample));
  jmethodID who = env->GetMethodID(base, "who", "()Ljava/lang/String;");
  const std::string both = text_of(env, env->CallObjectMethod(sample, who)) +
                           text_of(env, env->CallNonvirtualObjectMethod(sample, base, who));
  return env->NewStringUTF(both.c_str());
}

JNIEXPORT jstring Java_jni_NativeCalls_text(JNIEnv* env, jclass /*type*/, jstring given) {
  jstring copy = env->NewStringUTF(text_of(env, given).c_str());
  std::array<jchar, 16> units{};
  const jsize length = env->GetStringLength(copy);
  env->GetStringRegion(copy, 1, length - 1, units.data());
  units[length - 1] = static_cast<jchar>(env->GetStringUTFLength(copy));
  return env->NewString(units.data(), length);
}

JNIEXPORT void Java_jni_NativeCalls_arrays(JNIEnv* env, jclass /*type*/, jintArray numbers, jlongArray critical) {
  jint* elements = env->GetIntArrayElements(numbers, nullptr);
  elements[0] = 10;
  collect(env);
  env->ReleaseIntArrayElements(numbers, elements, JNI_COMMIT);
  env->SetIntArrayRegion(numbers, 2, 2, elements);
  env->ReleaseIntArrayElements(numbers, elements, JNI_ABORT);
  auto* longs = static_cast<jlong*>(env->GetPrimitiveArrayCritical(critical, nullptr));
  auto* ints = static_cast<jint*>(env->GetPrimitiveArrayCritical(numbers, nullptr));
  longs[1] = ints[2];
  env->ReleasePrimitiveArrayCritical(numbers, ints, 0);
  env->ReleasePrimitiveArrayCritical(critical, longs, 0);
}

JNIEXPORT void Java_jni_NativeCalls_fail(JNIEnv* env, jclass type, jint how) {
  switch (how) {
    case 0: env->ThrowNew(env->FindClass("java/io/IOException"), "from C"); break;
    case 1: env->FindClass("absent/Type"); break;
    case 2: env->GetMethodID(type, "fail", "(I)V"); break;
    case 3: env->GetFieldID(type, "absent", "I"); break;
    case 4: env->SetIntArrayRegion(env->NewIntArray(1), 1, 1, &how); break;
    case 5: env->SetObjectArrayElement(env->NewObjectArray(1, type, nullptr), 0, type); break;
    case 6: env->AllocObject(env->FindClass("java/lang/Number")); break;
    case 7: env->MonitorExit(type); break;
    default: {
      env->CallStaticVoidMethod(type, env->GetStaticMethodID(type, "fail", "(I)V"), 0);
      jthrowable caught = env->ExceptionOccurred();
      env->ExceptionClear();
      collect(env);
      env->Throw(caught);
    }
  }
}

// More references than any table holds, unless deleting them, in or out of order, really frees them.
JNIEXPORT jint Java_jni_NativeCalls_manyReferences(JNIEnv* env, jclass /*type*/, jobject survivor) {
  env->PushLocalFrame(4);
  jobject current = env->NewLocalRef(survivor);
  for (int round = 0; round < 300'000; ++round) {
    jobject next = env->NewLocalRef(current);
    env->DeleteLocalRef(current);
    current = next;
  }
  current = env->PopLocalFrame(current);
  collect(env);
  return env->IsSameObject(current, survivor) + 10 * env->GetArrayLength(static_cast<jarray>(current)) +
         100 * env->GetObjectRefType(current);
}

JNIEXPORT jboolean Java_jni_NativeCalls_weakClears(JNIEnv* env, jclass /*type*/) {
  jobject local = env->NewByteArray(1);
  jobject strong = env->NewGlobalRef(local);
  jweak weak = env->NewWeakGlobalRef(local);
  env->DeleteLocalRef(local);
  collect(env);
  const bool stayed = env->IsSameObject(weak, strong) && env->GetObjectRefType(weak) == JNIWeakGlobalRefType;
  env->DeleteGlobalRef(strong);
  collect(env);
  const bool cleared = env->NewLocalRef(weak) == nullptr;
  env->DeleteWeakGlobalRef(weak);
  return stayed && cleared;
}

JNIEXPORT jobject Java_jni_NativeCalls_buffer(JNIEnv* env, jclass /*type*/, jobject direct) {
  const jlong half = env->GetDirectBufferCapacity(direct) / 2;
  return env->NewDirectByteBuffer(static_cast<char*>(env->GetDirectBufferAddress(direct)) + half, half);
}

JNIEXPORT jobject Java_jni_NativeCalls_reflect(JNIEnv* env, jclass /*type*/, jobject member) {
  jclass sample = env->FindClass(kSample);
  if (env->IsInstanceOf(member, env->FindClass("java/lang/reflect/Field"))) {
    return env->ToReflectedField(sample, env->FromReflectedField(member), JNI_FALSE);
  }
  return env->ToReflectedMethod(sample, env->FromReflectedMethod(member), JNI_FALSE);
}

JNIEXPORT void Java_probes_Probe_holdArray(JNIEnv* env, jclass /*type*/, jbyteArray array, jobject buffer) {
  auto* signals = static_cast<std::atomic<jbyte>*>(env->GetDirectBufferAddress(buffer));
  auto* bytes = static_cast<jbyte*>(env->GetPrimitiveArrayCritical(array, nullptr));
  signals[0] = 1;
  while (signals[1] == 0) std::this_thread::sleep_for(std::chrono::milliseconds{1});
  bytes[0] = 7;
  env->ReleasePrimitiveArrayCritical(array, bytes, 0);
}

JNIEXPORT jint Java_jni_NativeCalls_referenceKinds(JNIEnv* env, jclass type, jobject argument) {
  jint kinds = 0;
  for (jobject reference : {argument, static_cast<jobject>(type), env->NewLocalRef(type), env->NewGlobalRef(type),
                            env->NewWeakGlobalRef(type), reinterpret_cast<jobject>(&not_a_reference)}) {
    kinds = kinds * 10 + env->GetObjectRefType(reference);
  }
  return kinds;
}

// A failed attach must leave no thread behind for the JVM's exit to wait for.
JNIEXPORT jint Java_jni_NativeCalls_attachTo(JNIEnv* env, jclass /*type*/, jobject group) {
  JavaVM* vm = nullptr;
  env->GetJavaVM(&vm);
  JavaVMAttachArgs arguments{JNI_VERSION_1_8, const_cast<char*>("refused"), env->NewGlobalRef(group)};
  jint status = JNI_OK;
  std::thread{[&] {
    void* attached = nullptr;
    status = vm->AttachCurrentThread(&attached, &arguments);
  }}.join();
  return status;
}

JNIEXPORT void Java_jni_NativeCalls_attach(JNIEnv* env, jclass /*type*/, jobject task, jobject lock) {
  JavaVM* vm = nullptr;
  env->GetJavaVM(&vm);
  task = env->NewGlobalRef(task);
  lock = env->NewGlobalRef(lock);
  std::thread{[&] {
    JNIEnv* attached = nullptr;
    JavaVMAttachArgs arguments{JNI_VERSION_1_8, const_cast<char*>("from C"), nullptr};
    vm->AttachCurrentThread(reinterpret_cast<void**>(&attached), &arguments);
    attached->MonitorEnter(lock);
    attached->CallVoidMethod(task, attached->GetMethodID(attached->FindClass("java/lang/Runnable"), "run", "()V"));
    vm->DetachCurrentThread();
  }}.join();
  env->DeleteGlobalRef(task);
  env->DeleteGlobalRef(lock);
}
}
