#pragma once
#ifdef cl_khr_fp64
typedef double wide;
#else
typedef float wide;
#endif
typedef float real, *pointer;
typedef struct { uint count; enum { A, B } kind; } Bin;
