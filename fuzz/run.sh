#!/bin/sh
# Fuzzes each target with libFuzzer: run.sh JDK SECONDS. Corpora and findings stay in fuzz/target.
set -e
cd "$(dirname "$0")"
host=$(rustc --print host-tuple)
coverage='-Cllvm-args=-sanitizer-coverage'
RUSTFLAGS="-Cpasses=sancov-module $coverage-level=4 $coverage-inline-8bit-counters $coverage-pc-table \
$coverage-trace-compares" cargo build --release --target "$host" --target-dir target

cd target
mkdir -p corpus/class_file corpus/verifier corpus/image
"$1/bin/javac" -g -nowarn -sourcepath ../../tests/shared -d corpus/class_file ../../benches/programs/*.java
cp corpus/class_file/*.class corpus/verifier
head -c 4096 "$1/lib/modules" > corpus/image/start
for target in class_file verifier image; do
    "$host/release/$target" "corpus/$target" -max_total_time="$2" -max_len=16384 -timeout=20 -artifact_prefix="$target-"
done
