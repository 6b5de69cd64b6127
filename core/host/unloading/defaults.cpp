#include "core/host/unloading/defaults.hpp"

#include <algorithm>
#include <mutex>

#include "core/host/unloading/object_walk.hpp"
#include "core/host/unloading/rules.hpp"

namespace jarhost::host {
namespace {

constexpr int kWrapperDepth = 8;

struct Layer {
  Global value;
  LoadId set_by = kNoPlugin;
  std::uint64_t number = 0;
};

struct Slot {
  const TidyRule* rule = nullptr;
  jfieldID field = nullptr;
  bool usable = true;
  std::vector<Layer> layers;  // The JDK's own value first; empty until the class is initialised.
};

struct Slots {
  std::mutex mutex;
  std::vector<Slot> all;
  std::uint64_t layers_made = 0;
};
Slots& slots = *new Slots;

Ref read_slot(Slot& slot, Ref type) {
  const TidyRule& rule = *slot.rule;
  if (rule.access.read != nullptr) return rule.access.read(type);
  if (slot.field == nullptr) slot.field = checked(jni()->GetStaticFieldID(type.as_class(), rule.field, rule.signature));
  return jni()->GetStaticObjectField(type.as_class(), slot.field);
}

void write_slot(const Slot& slot, Ref type, Ref value) {
  if (slot.rule->access.write != nullptr) return slot.rule->access.write(type, value);
  jni()->SetStaticObjectField(type.as_class(), slot.field, value.get());
}

// A class may be initialised and have its default replaced within one call, so its first value can go unseen.
Ref original_value(const TidyRule& rule, Ref type, Ref present) {
  const Ref fresh = rule.access.original == nullptr ? Ref() : rule.access.original(type);
  const bool untouched = fresh && present && rule.access.read == nullptr && fresh.type().is(present.type());
  return untouched ? present : fresh;
}

void observe(Slot& slot, Ref type, bool at_start) {
  const Ref present = read_slot(slot, type);
  std::vector<Layer>& layers = slot.layers;
  if (layers.empty()) layers.push_back({Global(at_start ? present : original_value(*slot.rule, type, present))});
  const auto same =
      std::find_if(layers.rbegin(), layers.rend(), [&](const Layer& layer) { return layer.value.ref().is(present); });
  if (same == layers.rend()) {
    layers.push_back({Global(present), kNoPlugin, ++slots.layers_made});
  } else {
    layers.erase(same.base(), layers.end());  // Whoever set those has put this one back.
  }
}

void observe_all(bool at_start) {
  const Frame frame;
  for (Slot& slot : slots.all) {
    const Ref type = slot.usable ? class_of_rule(*slot.rule) : Ref();
    try {
      if (type) observe(slot, type, at_start);
    } catch (const JavaError& error) {
      slot.usable = std::string_view(error.what()).find("NoSuchField") == std::string_view::npos;  // A later JDK.
    }
  }
}

LoadId owner_of_layer(const std::vector<Layer>& layers, std::size_t index) {
  std::vector<Ref> beneath;
  for (std::size_t i = 0; i < index; ++i) beneath.push_back(layers[i].value.ref());
  const LoadId seen = nearest_owner(layers[index].value.ref(), kWrapperDepth, beneath);
  return seen != kNoPlugin ? seen : layers[index].set_by;
}

// Makes a wrapper that forwards to `leaving` forward to what lay beneath that.
void splice_out(Ref wrapper, Ref leaving, Ref beneath, const TidyRule& rule) {
  constexpr std::size_t kBudget = 20'000;
  ObjectWalk walk;
  walk.add_root(wrapper);
  walk.run(kBudget, [&](const ObjectWalk::Edge& edge) {
    if (edge.target.is(leaving)) {
      walk.redirect(edge, beneath, rule.signature);
      return ObjectWalk::Next::Skip;
    }
    if (edge.depth >= kWrapperDepth || !edge.is_container() || edge.target.is(beneath)) return ObjectWalk::Next::Skip;
    if (edge.owner != kNoPlugin) {
      // A wrapper may keep what it wraps in a static field, of its own class or of the one that made it.
      walk.add_statics(edge.target.type(), edge.depth + 1);
      walk.add_statics(edge.target.type().call("getNestHost", "()Ljava/lang/Class;"), edge.depth + 1);
    }
    return ObjectWalk::Next::Follow;
  });
}

// Others may have kept the stream, as a log appender does. It goes on working for them, without the plugin in it.
void bypass_stream(Ref leaving, Ref beneath) {
  if (!beneath || !leaving.is_a(find_class("java/io/PrintStream"))) return;
  jni()->SetObjectField(
      leaving.get(), find_class("java/io/FilterOutputStream").field_id("out", "Ljava/io/OutputStream;"), beneath.get());
}

}  // namespace

void record_original_defaults() {
  for (const TidyRule& rule : tidy_rules()) {
    if (rule.apply == restore_default) slots.all.emplace_back().rule = &rule;
  }
  observe_all(true);
}

DefaultsWatch::DefaultsWatch(LoadId plugin) : plugin_(plugin), mbeans_(plugin) {
  const std::lock_guard lock(slots.mutex);
  observe_all(false);
  layers_before_ = slots.layers_made;
}

DefaultsWatch::~DefaultsWatch() {
  const std::lock_guard lock(slots.mutex);
  observe_all(false);
  if (slots.layers_made == layers_before_) return;
  for (Slot& slot : slots.all) {
    for (Layer& layer : slot.layers) {
      if (layer.number > layers_before_ && layer.set_by == kNoPlugin) layer.set_by = plugin_;
    }
  }
}

void restore_default(Tidying& tidying, const TidyRule& rule, Ref type) {
  const std::lock_guard lock(slots.mutex);
  Slot& slot = *std::ranges::find(slots.all, &rule, &Slot::rule);
  if (!slot.usable) return;
  observe(slot, type, false);
  std::vector<Layer>& layers = slot.layers;
  for (std::size_t i = layers.size() - 1; i > 0; --i) {
    const LoadId owner = owner_of_layer(layers, i);
    const Ref leaving = layers[i].value.ref();
    const bool stray = owner == kNoPlugin && rule.access.harms != nullptr && rule.access.harms(leaving);
    if (owner != tidying.plugin() && !stray) continue;
    const Ref beneath = layers[i - 1].value.ref();
    // The JDK fills some defaults at first use. Emptying those again is harmless, and not worth a word.
    if (leaving && (beneath || tidying.owns(leaving, kWrapperDepth)))
      tidying.note("tidied", rule, leaving.type().class_name());
    if (i + 1 == layers.size()) write_slot(slot, type, beneath);
    if (leaving) {
      for (std::size_t above = i + 1; above < layers.size(); ++above)
        splice_out(layers[above].value.ref(), leaving, beneath, rule);
      const auto is_leaving = [&](const Slot& other) {
        return std::ranges::any_of(
            other.layers, [&](const Layer& layer) { return layer.number == 0 && layer.value.ref().is(leaving); });
      };
      // Not after System.setOut(System.err): that stream is not the plugin's to change.
      if (tidying.owns(leaving, kWrapperDepth) && std::ranges::none_of(slots.all, is_leaving))
        bypass_stream(leaving, beneath);
    }
    layers.erase(layers.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

}  // namespace jarhost::host
