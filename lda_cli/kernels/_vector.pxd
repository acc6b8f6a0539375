# The primitives of _vector.h. A kernel that cimports from here is built once per CPU build.
from libc.stdint cimport int32_t, uint16_t, uint32_t, uint64_t

cdef extern from "_vector.h" nogil:
    enum: LANES
    enum: PARTS

    ctypedef struct floats:
        pass

    ctypedef struct ints:
        pass

    floats load(const float *source)
    ints load_ints(const int32_t *source)
    ints load_shorts(const uint16_t *source)
    void store(float *target, floats a)
    void store_ints(int32_t *target, ints a)
    floats splat(float x)
    ints splat_int(int32_t x)
    ints lane_numbers()
    floats gather(const float *table, const uint16_t *places)
    floats look_up(const float *table, ints places)

    floats to_floats(ints a)
    floats from_bits(ints a)
    ints to_bits(floats a)

    floats add(floats a, floats b)
    floats subtract(floats a, floats b)
    floats multiply(floats a, floats b)
    floats divide(floats a, floats b)
    floats first_half(floats a)

    ints add_ints(ints a, ints b)
    ints subtract_ints(ints a, ints b)
    ints multiply_ints(ints a, ints b)
    ints shift_left(ints a, int n)
    ints shift_right(ints a, int n)
    ints bit_and(ints a, ints b)
    ints bit_xor(ints a, ints b)

    ints less(floats a, floats b)
    ints equal(ints a, ints b)
    floats choose(ints mask, floats yes, floats no)
    ints add_where_less(ints total, ints step, floats a, floats b)
    uint32_t lane_bits(ints mask)

    float lane_sum(floats a)
    floats prefix_sums(floats a)
    void transpose(const float *matrix, floats *columns)

    void prefetch "__builtin_prefetch"(const void *address)
    void prefetch_to_write(const void *address)
    int count_bits "__builtin_popcountll"(uint64_t bits)
    int lowest_bit "__builtin_ctz"(uint32_t bits)
