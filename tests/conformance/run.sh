#!/usr/bin/env bash
# Runs OpenJDK's own jtreg tests on the built-in JVM. The tests come from Debian's source package, at run time.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")

usage() {
  cat <<'END'
usage: ./dev conformance [OPTION...] [AREA...]
Runs the listed tests that have no result yet, and prints a table by area.
An AREA is a part of a test's path, such as java/lang/invoke or runtime/Unsafe.
  --failed       also run again the tests that failed
  --fresh        run again whatever the earlier result was
  --report       run nothing
  --every N      take every Nth test only
  --list FILE    the tests to take, as paths under OpenJDK's test folder (default: tests/conformance/tests.txt)
  --vm-option X  pass X to the JVM, as in --vm-option -Xint
  --jobs N       tests at a time (default: 1)
  --timeout N    multiply each test's time limit by N (default: 4)
  --library FILE, --jdk FOLDER, --work FOLDER   the libjvm.so, the stock JDK 17, and where everything is kept
END
}

readonly SUITES=(hotspot/jtreg jdk langtools)
readonly SKIPPED=77
list=$here/tests.txt
library=$here/../../build/lib/jarhost/libjvm.so
work=$here/../../build/conformance
jdk=/usr/lib/jvm/java-17-openjdk-amd64
keep='passed|failed|crashed|timeout' # Results that stand.
every=1 jobs=1 timeout=4 report_only=false
areas=() vm_options=()

while (($#)); do
  case $1 in
    --failed) keep=passed ;;
    --fresh) keep=nothing ;;
    --report) report_only=true ;;
    --every) every=$2 && shift ;;
    --list) list=$2 && shift ;;
    --vm-option) vm_options+=("-vmoption:$2") && shift ;;
    --jobs) jobs=$2 && shift ;;
    --timeout) timeout=$2 && shift ;;
    --library) library=$2 && shift ;;
    --jdk) jdk=$2 && shift ;;
    --work) work=$2 && shift ;;
    --help | -h) usage && exit ;;
    -*) usage >&2 && exit 2 ;;
    *) areas+=(-e "$1") ;;
  esac
  shift
done
mkdir -p "$work"
work=$(readlink -f "$work")

say() { printf '==> %s\n' "$*" >&2; }

fetch_tests() {
  [[ -d $work/test ]] && return
  say "Downloading Debian's source package openjdk-17"
  if ! "$here/download_source.sh" openjdk-17 openjdk-17-jdk-headless "$work/apt"; then
    say "Skipped: the source package openjdk-17 cannot be downloaded."
    exit $SKIPPED
  fi
  tar -xf "$work"/apt/openjdk-17_*.orig.tar.* -C "$work/apt" --strip-components=1 --wildcards --no-wildcards-match-slash \
    '*/make/data/unicodedata' '*/make/data/lsrdata' '*/test/lib' "${SUITES[@]/#/*/test/}"
  # This probe needs HotSpot's WhiteBox natives, and no listed test needs what it finds.
  sed -i '/^requires\.extraPropDefns/{:a;/\\$/{N;ba};d}' "$work"/apt/test/{jdk,hotspot/jtreg}/TEST.ROOT
  mv "$work"/apt/{make,test} "$work"
  rm -r "$work/apt"
}

# A whole copy, so that the JVMs which a test starts are ours too.
prepare_jdk() {
  if [[ ! -f $work/javac.jsa ]]; then
    rm -rf "$work/jdk"
    cp -a "$jdk/." "$work/jdk"
    rm "$work"/jdk/lib/server/*
    echo "127.0.0.1 localhost $(hostname)" >"$work/hosts"
    # Starting javac costs more than most tests do, unless its classes come from an archive.
    "$jdk/bin/javac" -J-XX:ArchiveClassesAtExit="$work/javac.jsa" -J-Xlog:disable -d "$work/warm-up" \
      "$here/../workloads/"{StreamReports,Run}.java
  fi
  install "$library" "$work/jdk/lib/server/libjvm.so"
}

chosen_tests() { grep -v '^#' "$list" | grep -F "${areas[@]:--e.java}" | awk -v every="$every" '(NR - 1) % every == 0'; }

# "PATH <tab> RESULT <tab> REASON" for each test file that has run on a VM. Of several tests in a file, a failure counts.
results_of() {
  local suite
  for suite in "${SUITES[@]}"; do
    [[ -d $work/$1/$suite ]] || continue
    # shellcheck disable=SC2016
    find "$work/$1/$suite" -name '*.jtr' -print0 | xargs -0 -r awk -v suite="$suite" '
      /^execStatus=/ { status = substr($0, 12); gsub(/\\/, "", status) }
      /^test=/ {
        path = substr($0, 6); sub(/\\?#.*/, "", path)
        result = status ~ /^Passed/ ? "passed" : status ~ /timed out/ ? "timeout" : status ~ /exit code: 13[2-9]/ ? "crashed" : "failed"
        if (status !~ /^Not run/) print suite "/" path "\t" result "\t" substr(status, 1, 200)
        nextfile
      }'
  done | awk -F'\t' '!($1 in row) || $2 != "passed" { row[$1] = $0 } END { for (path in row) print row[path] }' | sort
}

# Runs the tests named on standard input.
run_tests() {
  local vm=$1 vm_jdk=$2 suite paths tests
  shift 2
  paths=$(cat)
  for suite in "${SUITES[@]}"; do
    mapfile -t tests < <(grep "^$suite/" <<<"$paths")
    ((${#tests[@]})) || continue
    say "${#tests[@]} of $suite on $vm"
    # A failing test is no reason to stop, and a jtreg that fails leaves its tests without a result.
    (cd "$work/test" && JTREG_JAVA="$jdk/bin/java" jtreg -J-Djdk.net.hosts.file="$work/hosts" -J-XX:TieredStopAtLevel=1 \
      -J-XX:+UseSerialGC -jdk:"$vm_jdk" -compilejdk:"$jdk" -othervm -ea -esa -Xmx1g -conc:"$jobs" -timeoutFactor:"$timeout" \
      -javacoptions:"-J-XX:SharedArchiveFile=$work/javac.jsa -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC" \
      -v:summary -w:"$work/$vm/$suite" -noreport "$@" "${tests[@]}") || true
  done
}

with_result() { results_of "$1" | awk -F'\t' -v wanted="^($2)\$" '$2 ~ wanted { print $1 }'; }
except() { grep -vxFf "$1" || true; }

report() {
  awk -F'\t' -f "$here/table.awk" part=ours <(results_of jarhost) part=stock <(results_of hotspot) part=list <(chosen_tests)
}

if ! $report_only; then
  fetch_tests
  prepare_jdk
  chosen_tests | except <(with_result jarhost "$keep") | run_tests jarhost "$work/jdk" "${vm_options[@]}"
  # A test that fails on HotSpot too says nothing about us.
  chosen_tests | except <(with_result jarhost passed) | except <(with_result hotspot '.*') |
    { grep -xFf <(with_result jarhost '.*') || true; } | run_tests hotspot "$jdk"
fi
report
