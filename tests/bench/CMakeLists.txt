find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

set(output "${PROJECT_BINARY_DIR}/bench")
set(gson "${JARHOST_JAVA_LIBRARIES}/gson.jar")

foreach(plugin IN ITEMS small ballast gson witness)
  jarhost_add_jar(bench_${plugin} OUTPUT "${output}/${plugin}.jar" SOURCES plugins/${plugin}/src
                  RESOURCES plugins/${plugin}/resources CLASSPATH "${JARHOST_SPI_JAR}" "${gson}" DEPENDS jarhost_spi)
endforeach()

jarhost_add_jar(bench_hello OUTPUT "${output}/hello.jar" SOURCES hello)

# Shaded, because the peers' loaders cannot read a jar within a jar.
add_custom_command(OUTPUT "${output}/gson-shaded.jar" DEPENDS "${output}/gson.jar" bench_gson VERBATIM
                   COMMAND "${CMAKE_COMMAND}" -E tar xf "${gson}" com
                   COMMAND "${CMAKE_COMMAND}" -E copy "${output}/gson.jar" "${output}/gson-shaded.jar"
                   COMMAND "${JARHOST_JDK}/bin/jar" --update --file "${output}/gson-shaded.jar" com)

set(netty netty-buffer netty-codec netty-codec-http netty-common netty-handler netty-resolver netty-transport jctools-core)
set(tomcat tomcat10-embed-core jakarta-annotation-api)
foreach(peer IN ITEMS netty tomcat)
  list(TRANSFORM ${peer} REPLACE ".+" "${JARHOST_JAVA_LIBRARIES}/\\0.jar")
  string(JOIN ":" ${peer}_classpath "${output}/peers.jar" "${JARHOST_SPI_JAR}" ${${peer}})
endforeach()
jarhost_add_jar(bench_peers OUTPUT "${output}/peers.jar" SOURCES peers/src
                CLASSPATH "${JARHOST_SPI_JAR}" ${netty} ${tomcat}
                          "${JARHOST_JAVA_LIBRARIES}/netty-transport-native-epoll.jar"
                          "${JARHOST_JAVA_LIBRARIES}/netty-transport-native-unix-common.jar"
                DEPENDS jarhost_spi JAVAC_FLAGS -Xlint:-classfile -XDstringConcat=inline)

# Apart from the rest, so that the benchmarks also run where Maven Central cannot be reached.
jarhost_resolve_pom(peers/spring/pom.xml "${output}/spring")
jarhost_add_jar(bench_spring OUTPUT "${output}/spring.jar" SOURCES peers/spring/src
                CLASSPATH "${output}/peers.jar" "${output}/spring/*" DEPENDS bench_peers
                JAVAC_FLAGS -Xlint:-classfile -XDstringConcat=inline)
set_target_properties(bench_spring PROPERTIES EXCLUDE_FROM_ALL ON)
jarhost_resolve_pom(peers/epoll/pom.xml "${output}/epoll")
add_custom_target(bench_maven_peers DEPENDS "${output}/epoll" bench_spring)
foreach(peer IN ITEMS spring epoll)
  set(${peer}_classpath "${output}/peers.jar:${JARHOST_SPI_JAR}:${output}/${peer}/*")
endforeach()

jarhost_add_workloads(bench_workloads "${output}/workloads.jar")

# The tests' process and HTTP helpers, optimised here since they are within what is timed.
set(helpers ../e2e/harness/client.cpp ../e2e/harness/files.cpp ../e2e/harness/process.cpp)
set_source_files_properties(${helpers} PROPERTIES UNITY_GROUP _)
add_executable(jarhost_bench ${helpers} "${output}/gson-shaded.jar")
jarhost_add_folders(jarhost_bench .)
target_compile_definitions(jarhost_bench PRIVATE
  "JARHOST_BUILD_DIR=\"${PROJECT_BINARY_DIR}\"" "JARHOST_JDK=\"${JARHOST_JDK}\""
  "JARHOST_WORKLOADS=\"${PROJECT_SOURCE_DIR}/tests/workloads\"" "JARHOST_JAVA_LIBRARIES=\"${JARHOST_JAVA_LIBRARIES}\""
  "JARHOST_NETTY_CLASSPATH=\"${netty_classpath}\"" "JARHOST_TOMCAT_CLASSPATH=\"${tomcat_classpath}\""
  "JARHOST_SPRING_CLASSPATH=\"${output}/spring.jar:${spring_classpath}\""
  "JARHOST_EPOLL_CLASSPATH=\"${epoll_classpath}\"")
target_link_libraries(jarhost_bench PRIVATE fmt::fmt nlohmann_json::nlohmann_json "${JARHOST_LIBZIP}")
add_dependencies(jarhost_bench jarhost bench_small bench_ballast bench_witness bench_hello bench_peers bench_workloads)
