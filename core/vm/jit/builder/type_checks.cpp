// Casts and instanceof.
#include "core/vm/jit/builder/builder.hpp"
#include "core/vm/loading/loading.hpp"

namespace jarhost::vm::jit {

bool Builder::assume_non_null(Node* object, const TypeProfile* profile) {
  if (profile != nullptr && profile->nulls == 0 && !has_failed(Reason::Null))
    require({Cond::Ne, object, null()}, Reason::Null);
  return type_of(object).non_null;
}

// Where the test would have to search, the classes that it usually meets are tried first. `finish` ends each path, and
// the class is then known on all but the last.
Node* Builder::test_by_profile(Node* object, Node* type, const TypeProfile* live_profile, FunctionRef<Node*()> finish) {
  const Class* wanted = class_constant_of(type);
  if (live_profile == nullptr || wanted->display_index < kDisplaySize || has_no_subtypes(*wanted)) return finish();
  if (Condition test{Cond::Subtype, class_of(object), type}; decide(test)) return finish();
  if (is_quick()) {
    record_class(*live_profile, object);
    return finish();
  }
  const TypeProfile profile = *live_profile;
  float total = static_cast<float>(u64{profile.counts[0]} + profile.counts[1] + profile.others);
  Join results;
  const int first = profile.counts[0] >= profile.counts[1] ? 0 : 1;
  for (const int i : {first, 1 - first}) {
    const auto weight = static_cast<float>(profile.counts[i]);
    Class* seen = weight > 0.25F * total ? unit.profiled_class(profile.types[i]) : nullptr;
    if (seen == nullptr) break;
    const Condition matches{Cond::Eq, class_of(object), class_constant(*seen)};
    if (profile.others == 0 && (i != first || profile.counts[1 - i] == 0) && !has_failed(Reason::Type)) {
      require(matches, Reason::Type);
      break;
    }
    const Fork sides = branch(matches, weight / (total + 1));
    total -= weight;
    resume(sides.taken);
    leave_to(results, finish());
    resume(sides.other);
  }
  leave_to(results, finish());
  return arrive_at(results);
}

void Builder::check_cast(Node* object, Node* type, const TypeProfile* profile) {
  Class* wanted = class_constant_of(type);
  const Class* known = type_of(object).klass;
  if (object == null() || wanted == &object_class() ||
      (wanted != nullptr && known != nullptr && known->is_subtype_of(*wanted)))
    return;
  const Fork sides =
      assume_non_null(object, profile) ? Fork{suspend(), nullptr} : branch({Cond::Ne, object, null()}, 0.8F);
  Join passed;
  resume(sides.taken);
  test_by_profile(object, type, profile, [&]() -> Node* {
    return check({Cond::Subtype, class_of(object), type},
                 frame_->insn->op == Op::CheckCast ? "java/lang/ClassCastException" : ""),
           nullptr;
  });
  leave_to(passed);
  resume(sides.other);
  leave_to(passed);
  arrive_at(passed);
  learn(object, {.klass = wanted});
}

Node* Builder::instance_of(Node* object, Node* type, const TypeProfile* profile) {
  if (object == null()) return int_constant(0);
  const Fork sides =
      assume_non_null(object, profile) ? Fork{suspend(), nullptr} : branch({Cond::Ne, object, null()}, 0.8F);
  Join result;
  resume(sides.taken);
  leave_to(result, test_by_profile(object, type, profile, [&] {
             return test({Cond::Subtype, class_of(object), type});
           }));
  resume(sides.other);
  leave_to(result, int_constant(0));
  return arrive_at(result);
}

}  // namespace jarhost::vm::jit
