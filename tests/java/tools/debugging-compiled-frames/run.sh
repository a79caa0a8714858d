# A debugger reads and changes frames that stay compiled: inlined methods, dead variables, removed objects and elided locks.
#: jdks 17 25
#: modes tiered
#: stress 20000
"$SHARED/debug.sh" Mill
