# JPype loads libjvm.so into Debian's Python, which is not position-independent: calls both ways, threads and shared arrays.
#: jdks 17
#: packages python3-pip
#: timeout 120
#: modes tiered
#: on-request
#: untimed
#: home
set -e
name=$($VM -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.vm.name = //p')
# Each run has its C heap somewhere else.
for _ in 1 2 3 4; do PYTHONPATH=$BUILT /usr/bin/python3 -B "$CASE/bridge.py" "$name"; done
