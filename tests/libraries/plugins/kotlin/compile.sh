#!/usr/bin/env bash
# usage: compile.sh JDK SPI_JAR FOLDER
# Makes FOLDER/classes.jar with the compiler in FOLDER/compiler, which takes no wildcard in its class path.
set -euo pipefail
exec "$1/bin/java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp "$3/compiler/*" org.jetbrains.kotlin.cli.jvm.K2JVMCompiler \
  -Werror -no-stdlib -no-reflect -jvm-target 17 -cp "$2$(printf ':%s' "$3"/lib/*.jar)" -d "$3/classes.jar" "$(dirname "$0")/src"
