# Builds jars with the JDK that Jdk.cmake found.
include_guard(GLOBAL)

# Where Debian puts Java libraries.
set(JARHOST_JAVA_LIBRARIES /usr/share/java)

# jarhost_resolve_pom(<pom> <folder>)
# A rule that fills the folder with the jars that the pom needs at run time. Maven runs when a target of this CMake
# folder first depends on it, so a build that has no such target downloads nothing.
function(jarhost_resolve_pom pom folder)
  get_filename_component(pom "${pom}" ABSOLUTE)
  add_custom_command(
    OUTPUT "${folder}"
    COMMAND "${CMAKE_COMMAND}" -E rm -rf "${folder}"
    COMMAND mvn --batch-mode --quiet --file "${pom}" -DincludeScope=runtime "-DoutputDirectory=${folder}"
            "-DmarkersDirectory=${folder}" org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies
    DEPENDS "${pom}"
    COMMENT "Resolving ${pom}"
    VERBATIM)
endfunction()

# jarhost_add_jar(<target> OUTPUT <jar> [SOURCES <folder>] [RESOURCES <folder>] [CLASSPATH <jar>...]
#                 [BUNDLE <jar>...] [DEPENDS <target>...] [JAVAC_FLAGS <flag>...])
# Compiles every .java file under SOURCES. BUNDLE jars are compiled against and packed under lib/.
# In CLASSPATH, <folder>/* stands for every jar in the folder.
function(jarhost_add_jar target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OUTPUT;SOURCES;RESOURCES" "CLASSPATH;BUNDLE;DEPENDS;JAVAC_FLAGS")
  set(staging "${CMAKE_CURRENT_BINARY_DIR}/${target}.classes")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/${arg_SOURCES}/*.java")
  set(copies)
  set(resources)
  if(arg_RESOURCES)
    file(GLOB_RECURSE resources CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/${arg_RESOURCES}/*")
    list(APPEND copies COMMAND "${CMAKE_COMMAND}" -E copy_directory "${CMAKE_CURRENT_SOURCE_DIR}/${arg_RESOURCES}"
         "${staging}")
  endif()
  if(arg_BUNDLE)
    list(APPEND copies COMMAND "${CMAKE_COMMAND}" -E make_directory "${staging}/lib"
         COMMAND "${CMAKE_COMMAND}" -E copy ${arg_BUNDLE} "${staging}/lib")
  endif()
  string(JOIN ":" classpath "${staging}" ${arg_CLASSPATH} ${arg_BUNDLE})
  list(TRANSFORM arg_CLASSPATH REPLACE "/\\*$" "")
  get_filename_component(folder "${arg_OUTPUT}" DIRECTORY)
  set(short_lived -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC)
  add_custom_command(
    OUTPUT "${arg_OUTPUT}"
    COMMAND "${CMAKE_COMMAND}" -E rm -rf "${staging}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${staging}" "${folder}"
    # -path is off because Debian's jars name optional neighbours in their manifests.
    COMMAND "${JARHOST_JDK}/bin/javac" ${short_lived} -encoding UTF-8 -g -proc:none -Xlint:all,-path -Werror
            ${arg_JAVAC_FLAGS} -cp "${classpath}" -d "${staging}" ${sources}
    ${copies}
    COMMAND "${JARHOST_JDK}/bin/jar" ${short_lived} --create --date=2020-01-01T00:00:00Z --file "${arg_OUTPUT}"
            -C "${staging}" .
    DEPENDS ${sources} ${resources} ${arg_CLASSPATH} ${arg_DEPENDS}
    COMMENT "Building ${target}"
    VERBATIM)
  add_custom_target(${target} ALL DEPENDS "${arg_OUTPUT}")
endfunction()

# jarhost_add_workloads(<target> <jar>)
# Compiles tests/workloads, each of which names the libraries it needs in a "// jars:" line.
function(jarhost_add_workloads target jar)
  set(folder "${PROJECT_SOURCE_DIR}/tests/workloads")
  file(GLOB workloads "${folder}/*.java")
  set(libraries)
  foreach(workload IN LISTS workloads)
    file(STRINGS "${workload}" line REGEX "^// jars:")
    string(REGEX MATCHALL "[^ ]+\\.jar" named "${line}")
    list(APPEND libraries ${named})
  endforeach()
  list(TRANSFORM libraries PREPEND "${JARHOST_JAVA_LIBRARIES}/")
  file(RELATIVE_PATH sources "${CMAKE_CURRENT_SOURCE_DIR}" "${folder}")
  jarhost_add_jar(${target} OUTPUT "${jar}" SOURCES "${sources}" CLASSPATH ${libraries} JAVAC_FLAGS -Xlint:-classfile)
endfunction()

set(JARHOST_SPI_JAR "${PROJECT_BINARY_DIR}/share/jarhost/jarhost-spi.jar")
