#!/usr/bin/env bash
# usage: ./dev fuzz [SECONDS [TARGET...]]
# Fuzzes each parser for that long, under ASan and UBSan. Corpora, and any input that fails, are kept in build/fuzz.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/../.."

seconds=${1:-60}
shift || true
(($#)) || set -- class-file descriptor manifest services multipart
out=build/fuzz
mkdir -p "$out"/{class-file,descriptor,manifest,services,multipart}

printf '#include "%s"\n' tests/fuzz/targets.cpp core/vm/{classfile,verifier}/*.cpp core/host/jars/{manifest,services}.cpp \
  core/host/support/text.cpp http/{multipart,message,text}.cpp >"$out/all.cpp"
CCACHE_BASEDIR=$PWD ccache clang++ -std=c++20 -O1 -g1 -I. -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
  -c "$out/all.cpp" -o "$out/all.o"
clang++ -fsanitize=fuzzer,address,undefined "$out/all.o" -lfmt -o "$out/fuzzer"

unzip -qoj /usr/share/java/gson.jar '*.class' -d "$out/class-file"
printf '(I[[JLa/B;)La/C;' >"$out/descriptor/seed"
printf 'Manifest-Version: 1.0\r\nClass-Path: a.jar\r\n  b.jar\r\n\r\nName: p/\r\nSealed: true\r\n' >"$out/manifest/seed"
printf '\xef\xbb\xbfa.B # comment\r\n\nc.D\n' >"$out/services/seed"
printf -- '--b\r\nContent-Disposition: form-data; name="f"; filename="a.jar"\r\n\r\nbytes\r\n--b--\r\n' >"$out/multipart/seed"

for target in "$@"; do
  echo "==> $target"
  JARHOST_FUZZ=$target "$out/fuzzer" -max_total_time="$seconds" -max_len=8192 -timeout=30 -verbosity=0 \
    -print_final_stats=1 -artifact_prefix="$out/$target-" "$out/$target"
done
