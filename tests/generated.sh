#!/usr/bin/env bash
# generated.sh RJIT FIRST_SEED COUNT: runs generated programs on java and in several of rjit's modes, and names the
# seeds on which they differ. A batch that differs is kept.
#
# KIND           objects or arithmetic. Default: half of each, both from FIRST_SEED
# MODES          rjit's options for each run, separated by commas. SEED stands for the batch's first seed
# RJIT_PATIENCE  a whole number that multiplies the timeout of each run
set -euo pipefail
rjit=$(realpath "$1")
first_seed=$2
count=$3
tests=$(realpath "$(dirname "$0")/java/jit")
# The second -Xbatch run takes its code from the cache.
modes="-Xint,-Xbatch,-Xbatch,-Xbatch --check-beliefs --vary-compiler=SEED,-Xbatch --fail-guards=SEED --stress-gc=20000"
modes=${MODES:-$modes}
seconds=$((120 * ${RJIT_PATIENCE:-1}))
# Large enough to pay for warming javac up.
batch=250

case ${KIND:-} in
  objects | arithmetic) shares=("$KIND $count") ;;
  "") shares=("objects $((count - count / 2))" "arithmetic $((count / 2))") ;;
  *) echo "KIND must be objects or arithmetic" >&2 && exit 2 ;;
esac

# These runs are too short to gain from java's second compiler.
jdk() {
  local tool=$1 prefix=
  shift
  [[ $tool == java ]] || prefix=-J
  timeout -k 5 "$seconds" "$JAVA_HOME/bin/$tool" $prefix-XX:TieredStopAtLevel=1 $prefix-XX:+UseSerialGC "$@"
}

# compare KIND FIRST END MODE LOG: each program prints one line, so the first without one has ended the VM, and
# another VM takes the rest.
compare() {
  local kind=$1 next=$2 end=$3 mode=$4 log=$5 options start status line ending
  read -ra options <<< "$mode"
  if ! timeout -k 5 "$seconds" "$rjit" "${options[@]}" -cp ".:../$kind" Generated "$next" 0 2> "$log"; then
    echo "$kind seeds from $next cannot be started: rjit $mode ($PWD/$log)"
    return
  fi
  while ((next < end)); do
    start=$next
    status=0
    # The braces send the shell's own note of a signal to the log too.
    { timeout -k 5 "$seconds" "$rjit" "${options[@]}" -cp ".:../$kind" Generated "$start" $((end - start)) \
      > actual || status=$?; } 2>> "$log"
    while read -r line; do
      [[ $line == "seed $next "* ]] || continue
      [[ $line == "${expected[next - $2]}" ]] || echo "$kind seed $next differs: rjit $mode"
      next=$((next + 1))
    done < actual
    ((status != 0 || next < end)) || break
    ending="exit status $status"
    ((status != 124)) || ending="timeout"
    if ((next == end)); then
      echo "$kind seeds from $start end with $ending after the last: rjit $mode ($PWD/$log)"
    else
      echo "$kind seed $next ends the VM with $ending, in a run from seed $start: rjit $mode ($PWD/$log)"
    fi
    next=$((next + 1))
  done
}

# check KIND FIRST COUNT: prints a line for each failure.
check() {
  local kind=$1 folder=$work/$1-$2 expected runs run
  mkdir "$folder"
  cd "$folder"
  {
    if jdk java -cp "../$kind" Generator "$2" "$3" && jdk javac -cp "../$kind" -d . Seeds.java &&
      jdk java -cp ".:../$kind" Generated "$2" "$3" > expected; then
      mapfile -t expected < expected
      IFS=, read -ra runs <<< "${modes//SEED/$2}"
      for run in "${!runs[@]}"; do
        XDG_CACHE_HOME=$folder/cache XDG_DATA_HOME=$work/data compare "$kind" "$2" $(($2 + $3)) "${runs[run]}" "run-$((run + 1)).log"
      done
    else
      echo "$kind seeds from $2 fail on the JDK itself"
    fi
  } | tee failures
  [[ -s failures ]] || rm -r "$folder"
}

work=$(mktemp -d)
export -f jdk compare check
export rjit modes seconds work
jdk javac -d "$work/arithmetic" "$tests"/generated/*.java
jdk javac -d "$work/objects" "$tests"/generated-objects/*.java

for share in "${shares[@]}"; do
  end=$((first_seed + ${share#* }))
  for ((seed = first_seed; seed < end; seed += batch)); do
    echo "${share% *}" "$seed" $((seed + batch > end ? end - seed : batch))
  done
done | xargs -r -P "$(nproc)" -L 1 bash -euo pipefail -c 'check "$@"' check | tee "$work/failures"

if [[ -s $work/failures ]]; then
  echo "$count programs, failures: $(wc -l < "$work/failures"). Their batches are kept in $work"
  exit 1
fi
rm -r "$work"
echo "$count programs, no difference"
