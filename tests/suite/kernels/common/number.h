#pragma once

#if WIDE
typedef long number;
#else
typedef int number;
#endif

#ifdef BREAK_HEADER
number broken = nowhere;
#endif
