#!/usr/bin/env bash
# Runs libraries' own JUnit suites on HotSpot and on the built-in JVM, and compares the result of every test.
# The tests come from Debian's source packages, at run time, and run against Debian's jars.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")

usage() {
  cat <<END
usage: ./dev suites [OPTION...] [SUITE...]
A SUITE is one of: ${ALL_SUITES[*]}
  --only TEXT    only the test classes whose name contains TEXT
  --fresh        run HotSpot again too
  --vm-option X  pass X to the built-in JVM, as in --vm-option -Xint
END
}

# Each function describes a suite:
#   source, binary  Debian's packages
#   release         the Java that the tests are written in
#   roots           folders of test sources and resources
#   wanted          a pattern for the paths of the test classes
#   left_out        a pattern for those among them that are not run
#   edits           a sed script for the tests' sources, if they need one
#   jars            the class path, under /usr/share/java
#   opens           the packages of java.base that the tests reach into
commons-lang() {
  source=libcommons-lang3-java binary=libcommons-lang3-java release=8
  roots=(src/test/java src/test/resources)
  wanted='Test\.java$'
  # These need JMH or JUnit Pioneer, which Debian lacks.
  left_out='/(HashSetvBitSet|StringUtilsContains|DateUtils|DateFormatUtils|FastDateFormat(_Printer)?|FastDatePrinter)Test'
  jars=(commons-lang3 easymock jsr305)
  opens=(java.lang java.lang.reflect java.util)
}

commons-collections() {
  source=libcommons-collections4-java binary=libcommons-collections4-java release=8
  roots=(src/test/java src/test/resources)
  wanted='Test\.java$'
  left_out='/Abstract|/BulkTest' # Base classes.
  jars=(commons-collections4 commons-lang3 easymock)
  opens=(java.lang)
}

jackson-databind() {
  source=jackson-databind binary=libjackson2-databind-java release=17
  roots=(src/test/java src/test/resources src/test-jdk14/java src/test-jdk17/java)
  wanted='/Test[^/]*\.java$|Tests?\.java$'
  # Upstream's known failures; two that need PowerMock and JSR 275; one that Debian's patches keep from compiling.
  left_out='/failing/|/TestTypeFactoryWithClassLoader|/NoClassDefFoundWorkaroundTest|/ObjectMapperTest'
  jars=(jackson-{databind,core,annotations} guava guava-testlib)
  opens=(java.lang java.util)
}

guava() {
  source=guava-libraries binary=libguava-java release=11
  roots=(guava-tests/test)
  wanted='/common/(base|cache|eventbus|reflect|util/concurrent)/.*Test\.java$'
  left_out='/Abstract(AbstractFuture|ClosingFuture|ChainedListenableFuture)Test' # Base classes.
  # Debian has an older Truth, and no annotations for iOS. A thousand rounds of the spinning tests take minutes.
  edits='s/isSameInstanceAs/isSameAs/; s/containsAtLeastElementsIn/containsAllIn/; /J2ObjCIncompatible/d
    /startupTimes/s/isAtLeast(\([0-9]*\))/isAtLeast(\1L)/; /void test.*Bash/,/^  }/s/i < 1000;/i < 20;/'
  jars=(guava guava-testlib truth easymock mockito-core byte-buddy{,-dep,-agent} objenesis jsr305 error_prone_annotations checker-qual)
  opens=(java.lang java.util java.util.concurrent)
}

readonly ALL_SUITES=(commons-lang commons-collections jackson-databind guava)
readonly JUNIT=(junit4 hamcrest opentest4j apiguardian-api univocity-parsers junit-vintage-engine
  junit-jupiter-{api,engine,params} junit-platform-{commons,engine,launcher})
readonly JDK=/usr/lib/jvm/java-17-openjdk-amd64
readonly TIME_LIMIT=60m
build=$(readlink -f "$here/../../../build")
suites=() vm_options=() only='' fresh=false

while (($#)); do
  case $1 in
    --only) only=$2 && shift ;;
    --fresh) fresh=true ;;
    --vm-option) vm_options+=("$2") && shift ;;
    --help | -h) usage && exit ;;
    *)
      [[ " ${ALL_SUITES[*]} " == *" $1 "* ]] || { usage >&2 && exit 2; }
      suites+=("$1")
      ;;
  esac
  shift
done
((${#suites[@]})) || suites=("${ALL_SUITES[@]}")

say() { printf '==> %s\n' "$*" >&2; }

fetch_sources() {
  [[ -d $work/source ]] && return
  say "Downloading Debian's source package $source"
  rm -rf "$work/apt"
  "$here/../../conformance/download_source.sh" "$source" "$binary" "$work/apt"
  dpkg-source -q --no-check --no-copy --extract "$work"/apt/*.dsc "$work/apt/source"
  mv "$work/apt/source" "$work"
  rm -r "$work/apt"
}

javac() {
  "$JDK/bin/javac" -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -encoding UTF-8 -g -proc:none -nowarn -cp "$class_path" \
    -d "$work/classes" "$@"
}

# Once for each state of the suite's description, the runner and the JDK. HotSpot's results go with the classes.
compile_tests() {
  local inputs files
  inputs=$(declare -f "$suite" && cat "$here/RunSuite.java" "$JDK/release")
  [[ -f $work/inputs && $(<"$work/inputs") == "$inputs" ]] && return
  say "Compiling the tests of $suite"
  rm -rf "$work"/{classes,inputs,hotspot.tsv}
  mapfile -t files < <(find "${roots[@]}" -name '*.java' | grep -E "$wanted" | grep -vE "$left_out" | LC_ALL=C sort)
  find "${roots[@]}" -name '*.java' -exec sed -i "$edits" {} +
  javac --release "$release" "${files[@]}"
  javac "$here/RunSuite.java"
  printf '%s\n' "${files[@]}" | sed -E 's,^.*/(java|test)/((com|org)/.*)\.java$,\2,; y,/,.,' >"$work/all-classes"
  echo "$inputs" >"$work/inputs"
}

# usage: run_tests NAME CLASSES COMMAND... Leaves NAME.tsv and NAME.log, and fails if the JVM did not reach the end.
run_tests() {
  local name=$1 classes=$2 options=("${opens[@]/#/--add-opens=java.base/}")
  shift 2
  say "$suite on $name"
  : >"$work/$name.tsv"
  echo '127.0.0.1 localhost' >"$work/hosts" # Some tests look up public names, which must not reach the network.
  timeout --foreground --signal=QUIT --kill-after=10s $TIME_LIMIT "$@" -ea -Xmx1g -Dfile.encoding=UTF-8 -Duser.language=en \
    -Duser.country=US -Duser.timezone=UTC -Djdk.net.hosts.file="$work/hosts" \
    "${options[@]/%/=ALL-UNNAMED}" -cp "$class_path" RunSuite "$classes" "$work/$name.tsv" \
    >"$work/$name.log" 2>&1 </dev/null && return
  say "The JVM ended with status $?: see $work/$name.log"
  return 1
}

status=0 compared=()
for suite in "${suites[@]}"; do
  edits=''
  "$suite"
  version=$(dpkg-query -W -f '${source:Upstream-Version}' "$binary")
  work=$build/suites/$suite-$(dpkg-query -W -f '${Version}' "$binary")
  class_path=$work/classes$(printf ':%s' "${roots[@]}")$(printf ':/usr/share/java/%s.jar' "${jars[@]}" "${JUNIT[@]}")
  fetch_sources
  cd "$work/source" # Tests open files by relative paths.
  compile_tests
  grep -F -- "$only" "$work/all-classes" >"$work/chosen-classes" || continue
  if $fresh || [[ ! -f $work/hotspot.tsv ]]; then
    run_tests hotspot "$work/all-classes" "$JDK/bin/java" -XX:+UseSerialGC || { rm "$work/hotspot.tsv" && exit 1; }
  fi
  run_tests jarhost "$work/chosen-classes" "$build/bin/jarhost" java "${vm_options[@]}" || status=1
  compared+=("suite=$suite $version" part=chosen "$work/chosen-classes" part=stock "$work/hotspot.tsv" part=ours "$work/jarhost.tsv")
done
((${#compared[@]})) || { say "No test class has $only in its name" && exit 2; }
awk -F'\t' -f "$here/compare.awk" "${compared[@]}" && exit $status
