# Inline string concatenation keeps method handles, and their start-up cost, out of the request path.
jarhost_add_jar(jarhost_spi OUTPUT "${JARHOST_SPI_JAR}" SOURCES . JAVAC_FLAGS -XDstringConcat=inline)
