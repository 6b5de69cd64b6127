// jdk.internal.reflect.ConstantPool, which annotations are parsed with. Its `constantPoolOop` is the class's mirror.

#include <algorithm>
#include <array>

#include "core/vm/jdk/natives/support.hpp"
#include "core/vm/jdk/reflection.hpp"
#include "core/vm/loading/lookup.hpp"
#include "core/vm/loading/resolution.hpp"

namespace jarhost::vm::natives {
namespace {

using Tag = ConstantTag;
using Tags = std::initializer_list<Tag>;

constexpr Tags kMethodTags{Tag::Methodref, Tag::InterfaceMethodref};
constexpr Tags kMemberTags{Tag::Fieldref, Tag::Methodref, Tag::InterfaceMethodref};

KnownField<Object*> pool_mirror{"jdk/internal/reflect/ConstantPool", "constantPoolOop"};

Class& pool_holder(Thread& thread, jobject pool) {
  Class& type = class_of_mirror(pool_mirror.get(object_of(pool)));
  if (type.is_revoked()) raise_revoked(thread, type);
  return type;
}

// With no `tags`, any entry will do.
Class& checked_pool_holder(Thread& thread, jobject pool, jint index, Tags tags) {
  Class& type = pool_holder(thread, pool);
  if (index < 1 || static_cast<std::size_t>(index) >= type.pool.size()) {
    raise(thread, JavaError::IllegalArgument, "Constant pool index out of bounds");
  }
  if (tags.size() != 0 && std::ranges::count(tags, type.pool.tag(index)) == 0) {
    raise(thread, JavaError::IllegalArgument, "Wrong type at constant pool index");
  }
  return type;
}

template <class Result, class Read>
Result read_entry(JNIEnv* env, jobject pool, jint index, Tags tags, Read read) {
  return enter_vm<Result>(env,
                          [&](Thread& thread) { return read(thread, checked_pool_holder(thread, pool, index, tags)); });
}

template <class Result, class Value>
Result read_number(JNIEnv* env, jobject pool, jint index, Tag tag, Value (ConstantPoolView::*read)(std::size_t) const) {
  return read_entry<Result>(env, pool, index, {tag}, [&](Thread&, Class& type) { return (type.pool.*read)(index); });
}

Class* class_of_entry(Thread& thread, Class& from, u16 index, bool load) {
  if (load) return &resolve_class(thread, from, index);
  auto* resolved = already_resolved<Class>(from, index);
  return resolved != nullptr ? resolved : from.loader->find(from.pool.class_name(index));
}

jclass class_entry(JNIEnv* env, jobject pool, jint index, bool load) {
  return read_entry<jclass>(env, pool, index, {Tag::Class}, [&](Thread& thread, Class& from) {
    const Class* type = class_of_entry(thread, from, index, load);
    return type == nullptr ? nullptr : type->mirror();
  });
}

jobject member_entry(JNIEnv* env, jobject pool, jint index, Tags tags, bool load) {
  return read_entry<jobject>(env, pool, index, tags, [&](Thread& thread, Class& from) -> Object* {
    const MemberRef member = from.pool.member_ref(index);
    const Class* named = class_of_entry(thread, from, member.class_index, load);
    if (named == nullptr) return nullptr;
    if (Field* field = find_field(*named, member.name, member.descriptor)) return reflect_field(thread, *field);
    if (Method* method = find_method(*named, member.name, member.descriptor)) return reflect_method(thread, *method);
    static KnownClass runtime_exception{"java/lang/RuntimeException"};
    raise(thread, new_exception(thread, runtime_exception(thread), "Unable to look up member in target class"));
  });
}

}  // namespace

JARHOST_EXPORT jobject JVM_GetClassConstantPool(JNIEnv* env, jclass mirror) {
  return enter_vm<jobject>(env, [&](Thread& thread) -> Object* {
    static KnownClass pool_class{"jdk/internal/reflect/ConstantPool"};
    if (!has_class_file(class_of(mirror))) return nullptr;
    Object* pool = new_object(thread, pool_class(thread));
    pool_mirror.set(pool, object_of(mirror));
    return pool;
  });
}

JARHOST_EXPORT jint JVM_ConstantPoolGetSize(JNIEnv* env, jobject pool, jobject) {
  return enter_vm<jint>(env, [&](Thread& thread) { return pool_holder(thread, pool).pool.size(); });
}

JARHOST_EXPORT jbyte JVM_ConstantPoolGetTagAt(JNIEnv* env, jobject pool, jobject, jint index) {
  return read_entry<jbyte>(env, pool, index, {}, [&](Thread&, Class& type) { return type.pool.tag(index); });
}

JARHOST_EXPORT jclass JVM_ConstantPoolGetClassAt(JNIEnv* env, jobject pool, jobject, jint index) {
  return class_entry(env, pool, index, true);
}
JARHOST_EXPORT jclass JVM_ConstantPoolGetClassAtIfLoaded(JNIEnv* env, jobject pool, jobject, jint index) {
  return class_entry(env, pool, index, false);
}
JARHOST_EXPORT jobject JVM_ConstantPoolGetMethodAt(JNIEnv* env, jobject pool, jobject, jint index) {
  return member_entry(env, pool, index, kMethodTags, true);
}
JARHOST_EXPORT jobject JVM_ConstantPoolGetMethodAtIfLoaded(JNIEnv* env, jobject pool, jobject, jint index) {
  return member_entry(env, pool, index, kMethodTags, false);
}
JARHOST_EXPORT jobject JVM_ConstantPoolGetFieldAt(JNIEnv* env, jobject pool, jobject, jint index) {
  return member_entry(env, pool, index, {Tag::Fieldref}, true);
}
JARHOST_EXPORT jobject JVM_ConstantPoolGetFieldAtIfLoaded(JNIEnv* env, jobject pool, jobject, jint index) {
  return member_entry(env, pool, index, {Tag::Fieldref}, false);
}

JARHOST_EXPORT jobjectArray JVM_ConstantPoolGetMemberRefInfoAt(JNIEnv* env, jobject pool, jobject, jint index) {
  return read_entry<jobjectArray>(env, pool, index, kMemberTags, [&](Thread& thread, Class& type) {
    const MemberRef member = type.pool.member_ref(index);
    return string_array(thread, std::array{member.class_name, member.name, member.descriptor});
  });
}

JARHOST_EXPORT jobjectArray JVM_ConstantPoolGetNameAndTypeRefInfoAt(JNIEnv* env, jobject pool, jobject, jint index) {
  return read_entry<jobjectArray>(env, pool, index, {Tag::NameAndType}, [&](Thread& thread, Class& type) {
    const NameAndType member = type.pool.name_and_type(index);
    return string_array(thread, std::array{member.name, member.descriptor});
  });
}

JARHOST_EXPORT jint JVM_ConstantPoolGetClassRefIndexAt(JNIEnv* env, jobject pool, jobject, jint index) {
  return read_entry<jint>(env, pool, index, kMemberTags,
                          [&](Thread&, Class& type) { return type.pool.first_index(index); });
}

JARHOST_EXPORT jint JVM_ConstantPoolGetNameAndTypeRefIndexAt(JNIEnv* env, jobject pool, jobject, jint index) {
  return read_entry<jint>(env, pool, index,
                          {Tag::Fieldref, Tag::Methodref, Tag::InterfaceMethodref, Tag::InvokeDynamic},
                          [&](Thread&, Class& type) { return type.pool.second_index(index); });
}

JARHOST_EXPORT jint JVM_ConstantPoolGetIntAt(JNIEnv* env, jobject pool, jobject, jint index) {
  return read_number<jint>(env, pool, index, Tag::Integer, &ConstantPoolView::int_value);
}
JARHOST_EXPORT jlong JVM_ConstantPoolGetLongAt(JNIEnv* env, jobject pool, jobject, jint index) {
  return read_number<jlong>(env, pool, index, Tag::Long, &ConstantPoolView::long_value);
}
JARHOST_EXPORT jfloat JVM_ConstantPoolGetFloatAt(JNIEnv* env, jobject pool, jobject, jint index) {
  return read_number<jfloat>(env, pool, index, Tag::Float, &ConstantPoolView::float_value);
}
JARHOST_EXPORT jdouble JVM_ConstantPoolGetDoubleAt(JNIEnv* env, jobject pool, jobject, jint index) {
  return read_number<jdouble>(env, pool, index, Tag::Double, &ConstantPoolView::double_value);
}

JARHOST_EXPORT jstring JVM_ConstantPoolGetStringAt(JNIEnv* env, jobject pool, jobject, jint index) {
  return read_entry<jstring>(env, pool, index, {Tag::String}, [&](Thread& thread, Class& type) {
    return new_interned_string(thread, type.pool.string(index));
  });
}

JARHOST_EXPORT jstring JVM_ConstantPoolGetUTF8At(JNIEnv* env, jobject pool, jobject, jint index) {
  return read_entry<jstring>(env, pool, index, {Tag::Utf8},
                             [&](Thread& thread, Class& type) { return new_string(thread, type.pool.utf8(index)); });
}

}  // namespace jarhost::vm::natives
