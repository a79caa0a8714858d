#!/usr/bin/env bash
# generated.sh RJIT FIRST_SEED COUNT: runs generated programs on java and in each of rjit's modes, and prints the
# seeds on which they differ. A batch that differs is kept.
set -euo pipefail
rjit=$(realpath "$1")
project=$(realpath "$(dirname "$0")/..")
batch=100

check() {
  local folder mode status=0
  folder=$(mktemp -d)
  cd "$folder"
  "$JAVA_HOME/bin/java" -XX:TieredStopAtLevel=1 "$project/tests/java/jit/generated/Generator.java" "$1" "$2"
  "$JAVA_HOME/bin/javac" -J-XX:TieredStopAtLevel=1 Generated.java
  "$JAVA_HOME/bin/java" -XX:TieredStopAtLevel=1 Generated > expected
  # The second -Xbatch run takes its code from the cache.
  export XDG_CACHE_HOME=$folder/cache
  for mode in -Xint -Xbatch -Xbatch "-Xbatch --fail-guards=$1 --stress-gc=20000"; do
    # shellcheck disable=SC2086
    "$rjit" $mode Generated | diff expected - || { echo "rjit $mode differs in $folder" && status=1; }
  done
  [[ $status != 0 ]] || rm -r "$folder"
  return $status
}
export -f check
export rjit project

for ((seed = $2; seed < $2 + $3; seed += batch)); do
  echo $seed $((seed + batch > $2 + $3 ? $2 + $3 - seed : batch))
done | xargs -P "$(nproc)" -L 1 bash -ec 'check "$@"' check
echo "$3 programs, no difference"
