// What cltensor adds to the header for a program with `kinds:`. kinds.rs is the host's half, and
// defines for each kind K:
//
//   CLTENSOR_KIND_K_cltensor  an empty qualifier, a comma, and the macro for K's parameters
//   K_cltensor                that macro alone
//   CLTENSOR_KIND_ARG_K       the same parameters, as arguments

// Pasting at both ends tells `const K`, which is two tokens, from `K`.
#define CLTENSOR_KIND_const const,
#define CLTENSOR_KIND_PASTED(kind, name) CLTENSOR_KIND_SPLIT(CLTENSOR_KIND_##kind##_cltensor, name)
#define CLTENSOR_KIND_SPLIT(pair, name) CLTENSOR_KIND_APPLIED(pair, name)
#define CLTENSOR_KIND_APPLIED(qualifier, parameters, name) parameters(qualifier, name)
#define CLTENSOR_JOIN(start, end) start##end

#define KIND(kind, name) CLTENSOR_KIND_PASTED(kind, name)
#define KIND_ARG(kind, name) CLTENSOR_JOIN(CLTENSOR_KIND_ARG_, kind)(name)
#define PART(name, part) CLTENSOR_JOIN(name, _cltensor_part_##part)
#define PARAM(name, parameter) CLTENSOR_JOIN(name, _cltensor_param_##parameter)

// Counts one more item, and returns its place. The count falls back to its limit, so it never wraps.
long cltensor_count_item(volatile __global uint *cltensor_count) {
    uint cltensor_place = atomic_inc(cltensor_count);
    if (cltensor_place >= CLTENSOR_COUNT_LIMIT) atomic_min(cltensor_count, CLTENSOR_COUNT_LIMIT);
    return cltensor_place;
}

#define CLTENSOR_PUSH(slots, count, value)                                           \
    do {                                                                             \
        long cltensor_place = cltensor_count_item(&AT1(count, 0));                   \
        if (cltensor_place < EXTENT(slots, 0)) AT1(slots, cltensor_place) = (value); \
        else (void)(value);                                                          \
    } while (0)

// The preprocessor splits `(Point){x, y}` at its comma, and older compilers refuse `...`.
#if __clang_major__ >= 9
#define PUSH(list, ...) CLTENSOR_PUSH(PART(list, slots), PART(list, count), (__VA_ARGS__))
#else
#define PUSH(list, value) CLTENSOR_PUSH(PART(list, slots), PART(list, count), value)
#endif
