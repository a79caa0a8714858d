# A program loads an agent into itself, directly or through a child process as mocking libraries do, and retransforms a hot class.
#: jdks 17 21 25
#: timeout 120
#: modes tiered
echo '> directly'
$VM -Xmx64m -Djdk.attach.allowAttachSelf=true -cp "$BUILT" Mocker direct "$BUILT"
echo '> through a child'
$VM -Xmx64m -cp "$BUILT" Mocker child "$BUILT"
echo '> not allowed'
$VM -Xmx64m -cp "$BUILT" Mocker refused "$BUILT"
$VM -Xmx64m -Djdk.attach.allowAttachSelf=true -XX:-EnableDynamicAgentLoading -cp "$BUILT" Mocker refused "$BUILT"
