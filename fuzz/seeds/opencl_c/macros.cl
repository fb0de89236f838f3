#include "types.h"
#define JOIN(a, b) a ## b
#define KERNEL(name, ...) __kernel void JOIN(name, _all)(__VA_ARGS__)
#define TEXT(x) #x
#if defined(WIDTH) && (WIDTH << 1) % 3 > 'a' - 0x60 ? 1 : -1
KERNEL(scale, __global real *restrict x, const JOIN(float, 4) gain) { x[0] *= gain.x; }
#elif __OPENCL_VERSION__ >= 200
#error TEXT(no width)
#else
#undef WIDTH
#endif
