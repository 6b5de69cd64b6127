// Fields that the VM adds to the JDK's classes. They follow the declared ones in Class::fields, and lead in the layout.
#pragma once

#include <array>
#include <string_view>

namespace jarhost::vm {

struct InjectedField {
  std::string_view class_name;
  std::string_view name;
  std::string_view descriptor;
};

inline constexpr std::array kInjectedFields{
    InjectedField{"java/lang/Class", "vm_class", "I"},  // At kMirrorClassOffset.
    InjectedField{"java/lang/Class", "vm_protection_domain", "Ljava/lang/Object;"},
    InjectedField{"java/lang/Class", "vm_signers", "Ljava/lang/Object;"},
    InjectedField{"java/lang/Class", "vm_initialization_error", "Ljava/lang/Object;"},
    InjectedField{"java/lang/ClassLoader", "vm_loader", "J"},                        // At kLoaderRecordOffset.
    InjectedField{"java/lang/invoke/MemberName", "vm_target", "J"},                  // A MethodId, or a field's offset.
    InjectedField{"java/util/concurrent/AbstractExecutorService", "vm_owner", "I"},  // An Owner::id, or 0.
};

}  // namespace jarhost::vm
