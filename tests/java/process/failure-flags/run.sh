# The commands for a lack of memory run once and before the exit, and a crash's report goes where the flags say.
#: jdks 11 17 21 25
#: modes tiered
ulimit -c 0
run() { $VM -Xmx32m -cp "$BUILT" "$@" 2> err; echo "status $?"; }
run '-XX:OnOutOfMemoryError=echo 100%%; ;false' '-XX:OnOutOfMemoryError=echo "é b"' Failing own heap array | LC_ALL=C tr -cd '[:print:]\n'
run '-XX:OnOutOfMemoryError=echo first' -XX:+ExitOnOutOfMemoryError Failing own array
run -XX:+ExitOnOutOfMemoryError -XX:+DisplayVMOutputToStderr Failing heap
cat err
crash() {
  run '-XX:OnError=touch alerted' "$@" Failing fault > out
  echo "$*: $(tail -n 1 out), frame on standard output: $(grep -q Failing.main out && echo yes || echo no)," $(ls | sed 's/[0-9]\+/N/')
  rm -f alerted ./*.log
}
crash -XX:+ErrorFileToStdout
crash -XX:+SuppressFatalErrorMessage
crash -XX:-CreateCoredumpOnCrash -XX:ErrorFile=absent/crash.log
