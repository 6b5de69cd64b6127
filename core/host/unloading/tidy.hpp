// Takes back what a plugin registered in the JDK. tidy_table.cpp lists every place that is looked at.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/host/running/instance.hpp"

namespace jarhost::host {

class Tidying;

// How to reach a JVM-wide default that is not simply a static field.
struct SlotAccess {
  Ref (*read)(Ref type) = nullptr;
  void (*write)(Ref type, Ref value) = nullptr;
  Ref (*original)(Ref type) = nullptr;  // What the JDK starts with, if not null.
  bool (*harms)(Ref value) = nullptr;   // Such a value goes at any unload, if nobody is known to have set it.
};

struct TidyRule {
  const char* kind;        // What a report calls it.
  const char* class_name;  // The rule applies once this class of the JDK is initialised, so tidying loads nothing.
  void (*apply)(Tidying&, const TidyRule&, Ref type);
  const char* field = nullptr;  // A static field of that class.
  const char* signature = nullptr;
  SlotAccess access{};
};
std::span<const TidyRule> tidy_rules();

// Once, at start: begins to watch for the rules' classes.
void set_up_tidying();
// Notes how the process handles the signals that stop it, to put that back after a plugin that took them over.
void record_signal_handlers();
// Null until the class is initialised. Only for the classes of the rules.
Ref class_of_rule(const TidyRule& rule);

// One plugin being tidied away.
class Tidying {
 public:
  explicit Tidying(std::shared_ptr<Instance> instance) : instance_(std::move(instance)) {}
  std::vector<UnloadAction> run();

  // For the rules:
  [[nodiscard]] const Instance& instance() const { return *instance_; }
  [[nodiscard]] LoadId plugin() const { return instance_->id(); }
  // Whether the nearest plugin object within `depth` references is this plugin's.
  [[nodiscard]] bool owns(Ref object, int depth) const;
  void note(std::string_view verb, const TidyRule& rule, std::string_view detail);
  // Calls a method that may run the plugin's code, and so may never return.
  void call_guarded(Ref object, const char* name, const char* signature, Ref argument = {});

 private:
  std::shared_ptr<Instance> instance_;
  std::vector<UnloadAction> actions_;
  bool hung_ = false;
};

}  // namespace jarhost::host
