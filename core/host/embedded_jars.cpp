#include <string_view>

#define JARHOST_EMBED(function, path)                                                                      \
  asm(".pushsection .rodata\n" #function "_begin: .incbin \"" path "\"\n" #function "_end:\n.popsection"); \
  extern "C" [[gnu::visibility("hidden")]] const char function##_begin[], function##_end[];                \
  std::string_view function() { return {function##_begin, function##_end}; }

namespace jarhost::host {

JARHOST_EMBED(spi_jar_bytes, JARHOST_SPI_JAR)
JARHOST_EMBED(host_jar_bytes, JARHOST_HOST_JAR)

}  // namespace jarhost::host
