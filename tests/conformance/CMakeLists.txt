# A slice of OpenJDK's tests. `./dev conformance` runs the whole list.
add_test(NAME Conformance.Slice
         COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run.sh" --fresh --list "${CMAKE_CURRENT_SOURCE_DIR}/slice.txt"
                 --library $<TARGET_FILE:jarhost_jvm> --jdk "${JARHOST_JDK}" --work "${PROJECT_BINARY_DIR}/conformance")
set_tests_properties(Conformance.Slice PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
