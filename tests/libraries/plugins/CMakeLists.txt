# `./dev frameworks`: plugins whose libraries come from Maven. Nothing here is built unless it is asked for.
set(output "${PROJECT_BINARY_DIR}/frameworks")
set(work "${CMAKE_CURRENT_BINARY_DIR}")

jarhost_add_jar(collector_plugin OUTPUT "${output}/collector.jar" SOURCES collector/src RESOURCES collector/resources
                CLASSPATH "${JARHOST_SPI_JAR}" DEPENDS jarhost_spi)

foreach(name IN ITEMS spring groovy)
  jarhost_add_jar(${name}_classes OUTPUT "${work}/${name}/classes.jar" SOURCES ${name}/src
                  CLASSPATH "${JARHOST_SPI_JAR}" "${work}/${name}/lib/*" DEPENDS jarhost_spi JAVAC_FLAGS -Xlint:-classfile)
endforeach()

jarhost_resolve_pom(kotlin/compiler-pom.xml "${work}/kotlin/compiler")
add_custom_command(
  OUTPUT "${work}/kotlin/classes.jar"
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/kotlin/compile.sh" "${JARHOST_JDK}" "${JARHOST_SPI_JAR}" "${work}/kotlin"
  DEPENDS kotlin/src/JobsPlugin.kt "${work}/kotlin/compiler" "${work}/kotlin/lib" jarhost_spi
  VERBATIM)
add_custom_target(kotlin_classes DEPENDS "${work}/kotlin/classes.jar")

add_executable(frameworks_test)
jarhost_add_folders(frameworks_test .)
target_link_libraries(frameworks_test PRIVATE jarhost_e2e_harness)
add_dependencies(frameworks_test jarhost jarhost_jvm collector_plugin)

foreach(name IN ITEMS spring groovy kotlin)
  jarhost_resolve_pom(${name}/pom.xml "${work}/${name}/lib")
  add_custom_command(
    OUTPUT "${output}/${name}.jar"
    COMMAND "${CMAKE_COMMAND}" -E copy "${work}/${name}/classes.jar" "${output}/${name}.jar"
    COMMAND "${JARHOST_JDK}/bin/jar" --update --no-compress --file "${output}/${name}.jar" -C "${work}/${name}" lib
            -C "${CMAKE_CURRENT_SOURCE_DIR}/${name}/resources" .
    DEPENDS "${work}/${name}/classes.jar" ${name}_classes
    VERBATIM)
  target_sources(frameworks_test PRIVATE "${output}/${name}.jar")
endforeach()
