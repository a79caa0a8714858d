# Mock control groups: a quota of 1.5 processors counts as 2, and -XX:-UseContainerSupport reaches the management bean.
#: modes tiered
#: jdks 11 17 21 25
#: packages gcc
put() { mkdir -p "$(dirname "$root/$1")"; printf '%b\n' "$2" > "$root/$1"; }
run() { echo -n "$1: "; FAKE_ROOT=$root LD_PRELOAD=$BUILT/redirect.so $VM "${@:3}" -cp "$BUILT" Limits "$2"; }
version2() {
  root=$PWD/$1
  put proc/cgroups '#subsys_name\thierarchy\tnum_cgroups\tenabled\ncpuset\t0\t1\t1\ncpu\t0\t1\t1\ncpuacct\t0\t1\t1\nblkio\t0\t1\t1\nmemory\t0\t1\t1\npids\t0\t1\t1'
  put proc/self/cgroup '0::/'
  put proc/self/mountinfo "30 20 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw"
  put sys/fs/cgroup/cgroup.controllers 'cpuset cpu io memory pids'
  put sys/fs/cgroup/cpu.max "$2 100000"
  put sys/fs/cgroup/memory.max 1073741824
  put sys/fs/cgroup/memory.swap.max 0
  put sys/fs/cgroup/memory.current 1000000
}
version2 one 100000
run 'quota 1.0' processors -Xmx64m
run '1 GB' heap
run '1 GB' bean -Xmx64m
run '1 GB, ignored' bean -Xmx64m -XX:-UseContainerSupport
version2 more 150000
run 'quota 1.5' processors -Xmx64m
