#include "core/host/unloading/object_walk.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "core/host/support/text.hpp"

namespace jarhost::host {
namespace {

struct WellKnown {
  Global string{find_class("java/lang/String")};
  Global type{find_class("java/lang/Class")};
  Global loader{find_class("java/lang/ClassLoader")};
  Global thread{find_class("java/lang/Thread")};
  Global group{find_class("java/lang/ThreadGroup")};
  Global module{find_class("java/lang/Module")};
  Global reference{find_class("java/lang/ref/Reference")};
  Global soft{find_class("java/lang/ref/SoftReference")};
  Global phantom{find_class("java/lang/ref/PhantomReference")};

  std::mutex mutex;
  std::unordered_multimap<jint, Shape> boot_shapes;  // Worked out once, since every unload meets the same few.
};

WellKnown& well_known() {
  static auto& known = *new WellKnown;
  return known;
}

bool extends(Ref type, const Global& base) {
  return jni()->IsAssignableFrom(type.as_class(), base.ref().as_class()) != 0;
}

void add_declared_fields(Ref type, bool statics, std::vector<Shape::Field>& fields) {
  constexpr jint kStatic = 0x8;
  JvmtiArray<jfieldID> ids;
  jvmti()->GetClassFields(type.as_class(), &ids.size, &ids.data);
  for (jfieldID id : ids) {
    jint modifiers = 0;
    jvmti()->GetFieldModifiers(type.as_class(), id, &modifiers);
    if (((modifiers & kStatic) != 0) != statics) continue;
    JvmtiArray<char> name;
    JvmtiArray<char> signature;
    if (jvmti()->GetFieldName(type.as_class(), id, &name.data, &signature.data, nullptr) != JVMTI_ERROR_NONE) continue;
    const std::string_view kind = signature.data;
    if (kind.size() > 2 && kind != "Ljava/lang/String;") fields.push_back({id, name.data, signature.data});
  }
}

Shape::Kind kind_of(Ref type, std::string_view name) {
  const WellKnown& known = well_known();
  if (name.starts_with('[')) return name.size() == 2 ? Shape::Kind::Leaf : Shape::Kind::Array;
  if (type.is(known.type.ref())) return Shape::Kind::Class;
  if (extends(type, known.loader)) return Shape::Kind::Loader;
  if (extends(type, known.thread)) return Shape::Kind::Thread;
  const bool shared = extends(type, known.group) || extends(type, known.module) || extends(type, known.phantom);
  return shared ? Shape::Kind::Shared : Shape::Kind::Plain;
}

Shape work_out_shape(Ref type) {
  const WellKnown& known = well_known();
  Shape shape{Global(type), type.class_name(), Shape::Kind::Plain, owner_of_class(type), {}};
  shape.kind = kind_of(type, shape.name);
  if (shape.name.starts_with('[')) return shape;
  for (Ref declaring = type; declaring; declaring = jni()->GetSuperclass(declaring.as_class())) {
    if (!declaring.is(known.reference.ref())) {
      add_declared_fields(declaring, false, shape.fields);
    } else if (extends(type, known.soft)) {
      shape.fields.push_back({declaring.field_id("referent", "Ljava/lang/Object;"), "referent (soft)", "-"});
    }
  }
  return shape;
}

const Shape* find_shape(const std::unordered_multimap<jint, Shape>& shapes, jint hash, Ref type) {
  for (auto [shape, end] = shapes.equal_range(hash); shape != end; ++shape) {
    if (shape->second.type.ref().is(type)) return &shape->second;
  }
  return nullptr;
}

}  // namespace

const Shape& ObjectWalk::shape_of(Ref type) {
  const jint hash = identity_hash(type);
  const bool lasting = !loader_of(type);
  WellKnown& known = well_known();
  const std::lock_guard lock(known.mutex);
  auto& shapes = lasting ? known.boot_shapes : shapes_;
  const Shape* shape = find_shape(shapes, hash, type);
  return shape != nullptr ? *shape : shapes.emplace(hash, work_out_shape(type))->second;
}

bool ObjectWalk::is_new(Ref object, Node::Kind kind) {
  const jint hash = identity_hash(object);
  for (auto [seen, end] = seen_.equal_range(hash); seen != end; ++seen) {
    const Node& node = nodes_[seen->second];
    if (node.kind == kind && node.object.ref().is(object)) return false;
  }
  seen_.emplace(hash, nodes_.size());
  return true;
}

void ObjectWalk::add_root(Ref object, std::string label) {
  nodes_.push_back({Node::Kind::Root, Global(object), nullptr, 0, 0, nullptr, 0, std::move(label)});
}

void ObjectWalk::add_statics(Ref type, int depth) {
  if (!is_initialized(type) || !is_new(type, Node::Kind::Statics)) return;
  Shape& statics = statics_.emplace_back();
  statics.name = type.class_name();
  add_declared_fields(type, true, statics.fields);
  nodes_.push_back({Node::Kind::Statics, Global(type), &statics, depth, 0, nullptr, 0, {}});
}

bool ObjectWalk::run(std::size_t budget, const Visitor& visit) {
  budget_ = budget;
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    if (!expand(node, visit)) break;
  }
  return budget_ > 0;
}

bool ObjectWalk::expand(std::size_t index, const Visitor& visit) {
  JNIEnv* env = jni();
  const Node& node = nodes_[index];
  const auto offer_read = [&](const Shape::Field* field, jsize element, const auto& read) {
    const Frame frame;
    return offer({read(), nullptr, kNoPlugin, node.depth, index, field, element}, visit);
  };
  if (node.kind == Node::Kind::Root) return offer_read(nullptr, 0, [&] { return node.object.ref(); });
  if (node.shape->kind == Shape::Kind::Array) {
    auto* array = static_cast<jobjectArray>(node.object.get());
    for (jsize i = 0, size = env->GetArrayLength(array); i < size; ++i) {
      if (!offer_read(nullptr, i, [&] { return Ref(env->GetObjectArrayElement(array, i)); })) return false;
    }
  }
  return std::ranges::all_of(node.shape->fields, [&](const Shape::Field& field) {
    return offer_read(&field, 0, [&] {
      return Ref(node.kind == Node::Kind::Statics ? env->GetStaticObjectField(node.object.ref().as_class(), field.id)
                                                  : env->GetObjectField(node.object.get(), field.id));
    });
  });
}

bool ObjectWalk::offer(Edge edge, const Visitor& visit) {
  if (budget_ == 0) return false;
  --budget_;
  if (!edge.target || edge.target.is_a(well_known().string.ref())) return true;
  edge.shape = &shape_of(edge.target.type());
  edge.owner = edge.shape->kind == Shape::Kind::Class    ? owner_of_class(edge.target)
               : edge.shape->kind == Shape::Kind::Loader ? owner_of_loader(edge.target)
                                                         : edge.shape->owner;
  const Next next = visit(edge);
  if (next == Next::Follow && edge.shape->kind != Shape::Kind::Leaf && is_new(edge.target, Node::Kind::Object)) {
    nodes_.push_back(
        {Node::Kind::Object, Global(edge.target), edge.shape, edge.depth + 1, edge.holder, edge.field, edge.index, {}});
  }
  return next != Next::Stop;
}

std::string ObjectWalk::step_name(std::size_t holder, const Shape::Field* field, jsize index) const {
  const Node& node = nodes_[holder];
  if (node.kind == Node::Kind::Root) return node.label;
  if (field == nullptr) return fmt::format("element [{}]", index);
  return fmt::format("{}{}.{}", node.kind == Node::Kind::Statics ? "static " : "", node.shape->name, field->name);
}

std::vector<std::string> ObjectWalk::chain_to(const Edge& edge) const {
  std::vector<std::string> chain{
      edge.shape->kind == Shape::Kind::Class    ? "the plugin's class " + edge.target.class_name()
      : edge.shape->kind == Shape::Kind::Loader ? "the plugin's class loader"
                                                : "an instance of the plugin's " + edge.shape->name,
      step_name(edge.holder, edge.field, edge.index)};
  for (const Node* node = &nodes_[edge.holder]; node->kind == Node::Kind::Object; node = &nodes_[node->holder]) {
    chain.push_back(step_name(node->holder, node->field, node->index));
  }
  std::ranges::reverse(chain);
  for (std::string& step : chain) step = printable(step);
  return chain;
}

void ObjectWalk::redirect(const Edge& edge, Ref value, std::string_view signature) {
  JNIEnv* env = jni();
  const Node& holder = nodes_[edge.holder];
  if (holder.kind == Node::Kind::Root) return;
  if (edge.field == nullptr) {
    env->SetObjectArrayElement(static_cast<jobjectArray>(holder.object.get()), edge.index, value.get());
    env->ExceptionClear();  // The array has checked the type itself.
    return;
  }
  // JNI checks nothing when it writes a field.
  bool fits = edge.field->signature == signature || edge.field->signature == "Ljava/lang/Object;";
  for (Ref type = value ? value.type() : Ref(); type && !fits; type = env->GetSuperclass(type.as_class())) {
    fits = !loader_of(type) && edge.field->signature == "L" + replaced(type.class_name(), '.', '/') + ";";
  }
  if (!fits) return;
  if (holder.kind == Node::Kind::Statics) {
    env->SetStaticObjectField(holder.object.ref().as_class(), edge.field->id, value.get());
  } else {
    env->SetObjectField(holder.object.get(), edge.field->id, value.get());
  }
}

LoadId nearest_owner(Ref object, int depth, const std::vector<Ref>& bounds) {
  constexpr std::size_t kBudget = 2000;
  if (!object || object.is_a(well_known().string.ref())) return kNoPlugin;
  LoadId owner = kNoPlugin;
  ObjectWalk walk;
  walk.add_root(object);
  walk.run(kBudget, [&](const ObjectWalk::Edge& edge) {
    if (std::ranges::any_of(bounds, [&](Ref bound) { return bound.is(edge.target); })) return ObjectWalk::Next::Skip;
    owner = edge.owner;
    if (owner != kNoPlugin) return ObjectWalk::Next::Stop;
    return edge.depth < depth && edge.is_container() ? ObjectWalk::Next::Follow : ObjectWalk::Next::Skip;
  });
  return owner;
}

}  // namespace jarhost::host
