# A debugger stops in a virtual thread, steps over a sleep, and reads, suspends and resumes one that is parked.
#: jdks 21 25
#: modes tiered
"$SHARED/debug.sh" Desk
