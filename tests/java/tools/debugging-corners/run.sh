# A debugger in a class's first use by many threads, in initialisers, under spun code, and on threads that wait at monitors.
#: jdks 17 21
#: modes tiered
"$SHARED/debug.sh" Corners
