# The example plugins. Each folder holds `src` and `resources`.
add_custom_target(jarhost_examples)

function(jarhost_add_example folder jar_name)
  jarhost_add_jar(example_${folder} OUTPUT "${PROJECT_BINARY_DIR}/plugins/${jar_name}.jar" SOURCES ${folder}/src
                  RESOURCES ${folder}/resources CLASSPATH "${JARHOST_SPI_JAR}" DEPENDS jarhost_spi ${ARGN})
  add_dependencies(jarhost_examples example_${folder})
endfunction()

jarhost_add_example(boot-pkg-spi-impl boot-pkg-spi-impl-1.0-SNAPSHOT)
jarhost_add_example(boot-pkg-spi-impl-a boot-pkg-spi-impl-a-1.0-SNAPSHOT)
jarhost_add_example(html-cleaner html-cleaner BUNDLE "${JARHOST_JAVA_LIBRARIES}/jsoup.jar")
