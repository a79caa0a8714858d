# One VM lists others and attaches to them, under each flag that bears on that. Their files go when they end.
#: modes tiered
targets=() pids=()
mkfifo in
exec 3<> in
start() {
  mkfifo "$1.out"
  $VM -Xmx32m -Djava.rmi.server.hostname=127.0.0.1 "${@:2}" -cp "$BUILT" Target "$1" < in > "$1.out" 3>&- &
  targets+=("$1=$!") pids+=("$!")
  read -r < "$1.out"
}
files() {
  for pid in "${pids[@]}"; do
    echo "counters $(stat -c %a /tmp/hsperfdata_*/"$pid" 2> /dev/null), socket $(stat -c %a "/tmp/.java_pid$pid" 2> /dev/null)"
  done
}
start usual
start disabled -XX:+DisableAttachMechanism
start no-signals -Xrs
start hidden -XX:-UsePerfData -XX:+StartAttachListener
start unshared -XX:+PerfDisableSharedMem
$VM -Xmx64m -cp "$BUILT:$JAVA_HOME/lib/tools.jar" Client "${targets[@]}"
files
exec 3>&-
wait
files
