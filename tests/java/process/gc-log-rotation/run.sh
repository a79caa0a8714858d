# A collector's log stays within filecount and filesize, and a restart keeps the log of the run before it.
#: modes tiered
#: jdks 11 17
#: timeout 120
mkdir bounded restarted
$VM -Xmx32m '-Xlog:gc*:file=bounded/gc.log:time,uptime:filecount=3,filesize=2k' -cp "$BUILT" Churn 300
echo "files:" $(ls bounded)
echo "files above 4 KB: $(find bounded -type f -size +4k | wc -l)"
for run in 1 2; do $VM -Xmx32m -Xlog:gc:file=restarted/gc.log -cp "$BUILT" Churn 1; done
echo "after a restart:" $(ls restarted)
for undo in -Xlog:disable -Xlog:gc=off; do
  echo "lines after $undo: $($VM -Xmx32m -verbose:gc $undo -cp "$BUILT" Churn 1 | wc -l)"
done
