#include <number.h>
#include "common/number.h"

#ifndef QUALIFIER
#define QUALIFIER const
#endif

#ifndef NO_STEP
// Adds `STEP` to each element.
__kernel void step_up(__global number *into, __global QUALIFIER OFFSET *offset
#ifdef EXTRA
                      , int extra
#endif
) {
    into[get_global_id(0)] += *offset + STEP;
}
#endif

#ifdef BREAK_KERNEL
number broken = nowhere;
#endif
