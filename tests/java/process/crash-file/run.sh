# A service whose output is discarded still leaves word of a crash: in -XX:ErrorFile, else in hs_err_pidN.log, and -XX:OnError runs.
#: modes tiered
#: jdks 11 17
ulimit -c 0
mkdir logs
$VM -Xmx32m -XX:ErrorFile=logs/crash-%p.log '-XX:OnError=touch alerted' -cp "$BUILT" Fault > /dev/null 2>&1
echo "status $?, file: $(ls logs | sed 's/[0-9]\+/N/'), names the frame: $(cat logs/* 2> /dev/null | grep -q Fault.main && echo yes || echo no)"
echo "command ran: $([ -e alerted ] && echo yes || echo no)"
$VM -Xmx32m -cp "$BUILT" Fault > /dev/null 2>&1
echo "by default: $(ls | grep hs_err | sed 's/[0-9]\+/N/')"
