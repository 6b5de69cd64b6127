# Instruments the product's targets. The tests' own code is compiled as ever, and linked with the run-time library.
function(jarhost_sanitize sanitizers optimisation)
  foreach(target IN LISTS ARGN)
    # Instrumented code draws warnings that are not true. The library's assertions see overruns within an arena.
    target_compile_options(${target} PRIVATE -fsanitize=${sanitizers} ${optimisation} -fno-omit-frame-pointer -w
                                             -D_GLIBCXX_ASSERTIONS)
    target_link_options(${target} PUBLIC -fsanitize=${sanitizers})
  endforeach()
endfunction()

set(host_targets jarhost_host jarhost_endpoints jarhost_http jarhost)
if(JARHOST_SANITIZE STREQUAL "address")
  jarhost_sanitize(address,undefined,float-cast-overflow -Og ${host_targets})
  jarhost_sanitize(address,undefined,float-cast-overflow -O1 jarhost_vm jarhost_jvm)
  # What the JDK's own launcher must load first to run this JVM. ASan looks for the C++ library only as it starts.
  set(JARHOST_VM_PRELOAD libasan.so.8:libstdc++.so.6)
elseif(JARHOST_SANITIZE STREQUAL "thread")
  # Not the JVM: it orders its threads by compiled code and safepoints, which TSan cannot see.
  jarhost_sanitize(thread -Og ${host_targets})
elseif(JARHOST_SANITIZE)
  message(FATAL_ERROR "JARHOST_SANITIZE is address or thread, not ${JARHOST_SANITIZE}")
endif()
