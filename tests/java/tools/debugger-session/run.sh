# A debugger on JDWP: a breakpoint in a hot loop, steps, locals, invocations, watches, exceptions, hot swap, pop frame, early return.
#: modes tiered
"$SHARED/debug.sh" Shop "$BUILT/second/Tax.class"
