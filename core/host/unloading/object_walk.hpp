// Follows references from object to object through JNI. It runs no Java code and needs no JVMTI capability.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/host/loading/plugin_loader.hpp"

namespace jarhost::host {

// What a walk needs to know about a class.
struct Shape {
  enum class Kind { Leaf, Plain, Array, Class, Loader, Thread, Shared };  // Shared: links to much that is unrelated.
  struct Field {
    jfieldID id;
    std::string name;
    std::string signature;
  };

  Global type;
  std::string name;
  Kind kind = Kind::Plain;
  LoadId owner = kNoPlugin;
  std::vector<Field> fields;  // Inherited ones too; only those that keep their target alive.
};

// Breadth first, so the chain to an object is a shortest one.
class ObjectWalk {
 public:
  enum class Next { Follow, Skip, Stop };

  // One reference, valid during the visit.
  struct Edge {
    Ref target;
    const Shape* shape = nullptr;
    LoadId owner = kNoPlugin;             // Of the target's class, or of the class or loader that the target is.
    int depth = 0;                        // 0 for a root.
    std::size_t holder = 0;               // A node.
    const Shape::Field* field = nullptr;  // Null for a root or an array's element.
    jsize index = 0;

    // Whether what lies behind the target can be called part of it.
    [[nodiscard]] bool is_container() const {
      return shape->kind == Shape::Kind::Plain || shape->kind == Shape::Kind::Array;
    }
  };
  using Visitor = std::function<Next(const Edge&)>;

  void add_root(Ref object, std::string label = {});
  void add_statics(Ref type, int depth = 0);  // Also during a visit.
  // Shows the visitor every reference from the roots and from what it follows, each object's only once.
  // False if it gave up after `budget` references.
  bool run(std::size_t budget, const Visitor& visit);

  [[nodiscard]] std::vector<std::string> chain_to(const Edge& edge) const;
  // Makes the reference point at `value` instead, if the field's type is sure to take any instance of `signature`.
  void redirect(const Edge& edge, Ref value, std::string_view signature);

 private:
  struct Node {
    enum class Kind { Root, Statics, Object } kind;
    Global object;
    const Shape* shape = nullptr;
    int depth = 0;  // Of what it refers to.
    std::size_t holder = 0;
    const Shape::Field* field = nullptr;
    jsize index = 0;
    std::string label;
  };

  const Shape& shape_of(Ref type);
  bool offer(Edge edge, const Visitor& visit);
  bool expand(std::size_t node, const Visitor& visit);
  bool is_new(Ref object, Node::Kind kind);
  [[nodiscard]] std::string step_name(std::size_t holder, const Shape::Field* field, jsize index) const;

  std::deque<Node> nodes_;
  std::unordered_multimap<jint, std::size_t> seen_;  // Nodes by identity hash.
  std::unordered_multimap<jint, Shape> shapes_;      // Of classes that may be unloaded.
  std::deque<Shape> statics_;
  std::size_t budget_ = 0;
};

// The first plugin whose object lies within `depth` references of `object`, not looking behind any of `bounds`.
LoadId nearest_owner(Ref object, int depth, const std::vector<Ref>& bounds = {});

}  // namespace jarhost::host
