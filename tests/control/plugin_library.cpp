// The JNI library of plugins.Resources.NativeLibrary.
#include <jni.h>
#include <unistd.h>

namespace {

int calls = 0;

}  // namespace

extern "C" {

JNIEXPORT jint Java_plugins_Resources_00024NativeLibrary_keep(JNIEnv* env, jclass /*type*/, jobject object) {
  env->NewGlobalRef(object);
  return ++calls;
}

JNIEXPORT void Java_plugins_Resources_00024StuckInNativeCode_awaitFile(JNIEnv* env, jclass /*type*/, jstring path) {
  const char* text = env->GetStringUTFChars(path, nullptr);
  while (access(text, F_OK) != 0) usleep(1000);
  env->ReleaseStringUTFChars(path, text);
}
}
