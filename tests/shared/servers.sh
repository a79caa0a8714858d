# shellcheck shell=bash
# Sourced by the tests that start servers.

# free_ports COUNT: ports that no socket has, from below those that the system gives to outgoing connections.
free_ports() {
  local port left=$1
  for port in $(shuf -i 20000-32000 -n 1000); do
    ((left > 0)) || return 0
    grep -qs ":$(printf %04X "$port") " /proc/net/tcp /proc/net/tcp6 || { echo "$port" && left=$((left - 1)); }
  done
}

# await COMMAND...: repeats it until it succeeds. The test's own limit ends a wait in vain.
await() {
  until "$@" > /dev/null 2>&1; do sleep 0.2; done
}

# listeners PID...: the addresses on which the processes listen, each once.
listeners() {
  local IFS='|'
  ss -Hltnp | grep -E "pid=($*)," | awk '{ print $4 }' | sed -E 's/:[0-9]+$//; s/^\[::ffff:(.*)\]$/\1/' | sort -u
}
