// A remark \
   that goes on.
__attribute__((reqd_work_group_size(8, 1, 1)))
kernel void step(TENSOR2(const uchar, image), __global Particle *all, __local float scratch[],
                 __constant unsigned int *table, read_only image2d_t picture, long n /* many */) {
    printf("}\n");
}
