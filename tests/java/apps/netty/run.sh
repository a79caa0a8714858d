# Netty echoes framed, compressed messages on loopback: selectors, pooled direct buffers and Unsafe.
#: jdks 17
#: packages libnetty-java
#: timeout 300
#: modes tiered
#: on-request
$VM -cp "$BUILT/*:$BUILT" Echo
