#include "mode.h"

/* What gcc before 13 links into every library that is built with -ffast-math. */
__attribute__((constructor)) static void on_load(void) { flush_to_zero(); }
