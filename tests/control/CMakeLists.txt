# Drives the built-in JVM's control table directly, with no host and so no tidying: each plugin must go all the same.
jarhost_add_jar(control_checks OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/checks.jar" SOURCES .)

foreach(library IN ITEMS control_bridge plugin_library)
  add_library(${library} SHARED ${library}.cpp)
  target_compile_options(${library} PRIVATE -O0)
  target_include_directories(${library} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(${library} PRIVATE jarhost_jni_headers)
endforeach()
add_custom_target(jarhost_control_tests ALL)
add_dependencies(jarhost_control_tests control_checks control_bridge plugin_library jarhost_jvm)

function(jarhost_add_control_test name group)
  add_test(NAME Control.${name}
           COMMAND "${JARHOST_JDK}/bin/java" "-XXaltjvm=$<TARGET_FILE_DIR:jarhost_jvm>" -Xmx128m ${ARGN}
                   -Djava.library.path=${CMAKE_CURRENT_BINARY_DIR} -cp checks.jar driver.Main ${group})
  set_tests_properties(Control.${name} PROPERTIES TIMEOUT 600
                       ENVIRONMENT "JAVA_HOME=${JARHOST_JDK};LD_PRELOAD=${JARHOST_VM_PRELOAD}")
endfunction()

foreach(group IN ITEMS Threads Calls Resources Husks Limits)
  jarhost_add_control_test(${group} ${group} -Xjarhost:verify-heap)
endforeach()
jarhost_add_control_test(HusksUnderGcStress Husks -Xjarhost:gc-stress=200)
jarhost_add_control_test(Cycles Cycles)
jarhost_add_control_test(Compiling Compiling -Xjarhost:jit-quick-calls=5,jit-full-calls=60)
jarhost_add_control_test(CompilingEagerly Compiling -Xjarhost:jit-eager)
jarhost_add_control_test(CompilingUnderStress Compiling -Xjarhost:jit-stress=300,gc-stress=5000)
