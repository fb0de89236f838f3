// Copies between an image and a dense array, with one work-item for each pixel.

#define ID ((int)get_global_id(0))
#define WIDTH get_image_width(image)
#define HEIGHT get_image_height(image)

#define AT_RANK_1 ID
#define AT_RANK_2 (int2)(ID % WIDTH, ID / WIDTH)
#define AT_RANK_3 (int4)(ID % WIDTH, ID / WIDTH % HEIGHT, ID / WIDTH / HEIGHT, 0)

#define GATHER(n)                                                                     \
    __kernel void gather##n(read_only image##n##d_t image, __global uchar4 *pixels) { \
        pixels[ID] = convert_uchar4(read_imageui(image, AT_RANK_##n));                \
    }

#define SCATTER(n)                                                                            \
    __kernel void scatter##n(write_only image##n##d_t image, __global const uchar4 *pixels) { \
        write_imageui(image, AT_RANK_##n, convert_uint4(pixels[ID]));                         \
    }

GATHER(1)
GATHER(2)
GATHER(3)
SCATTER(1)
SCATTER(2)
