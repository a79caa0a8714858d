#include <fenv.h>

#ifdef __x86_64__
#include <xmmintrin.h>
static inline void flush_to_zero(void) { _mm_setcsr(_mm_getcsr() | 0x8040); }
#else
static inline void flush_to_zero(void) { __builtin_aarch64_set_fpcr(__builtin_aarch64_get_fpcr() | 1 << 24); }
#endif
