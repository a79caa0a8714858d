# Flags that only prepare for Flight Recorder, and start no recording, do not keep a service from starting.
#: modes tiered
#: jdks 11 17
for flag in -XX:FlightRecorderOptions=stackdepth=256 -XX:+FlightRecorder; do
  $VM -Xmx32m $flag -version > /dev/null 2>&1
  echo "$flag: status $?"
done
