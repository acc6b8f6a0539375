/* Vectors of 16 lanes, on GCC and Clang vector types.
 *
 * Every build has the same lanes and does the same arithmetic in the same order, in one, two or
 * four registers, so all builds agree to the bit. Loads and stores need no alignment. */
#ifndef LDA_VECTOR_H
#define LDA_VECTOR_H

#include <stdint.h>
#include <string.h>
#if defined(__x86_64__)
#include <immintrin.h>
#endif

#define LANES 16
#if defined(__AVX512F__)
#define WIDTH 16
#define EACH_LANE(F) F(0), F(1), F(2), F(3), F(4), F(5), F(6), F(7), \
                     F(8), F(9), F(10), F(11), F(12), F(13), F(14), F(15)
#elif defined(__AVX2__)
#define WIDTH 8
#define EACH_LANE(F) F(0), F(1), F(2), F(3), F(4), F(5), F(6), F(7)
#else
#define WIDTH 4
#define EACH_LANE(F) F(0), F(1), F(2), F(3)
#endif
#define PARTS (LANES / WIDTH)

#define PRIMITIVE static inline __attribute__((always_inline))
#define UNROLLED(i, n) _Pragma("GCC unroll 16") for (int i = 0; i < (n); i++)
#define RETURN_PARTS(type, value) type out; UNROLLED(p, PARTS) out.part[p] = (value); return out

typedef float float_part __attribute__((vector_size(4 * WIDTH)));
typedef int32_t int_part __attribute__((vector_size(4 * WIDTH)));
typedef uint32_t uint_part __attribute__((vector_size(4 * WIDTH)));
typedef float loose_floats __attribute__((vector_size(4 * WIDTH), aligned(4), may_alias));
typedef int32_t loose_ints __attribute__((vector_size(4 * WIDTH), aligned(4), may_alias));
typedef uint16_t loose_shorts __attribute__((vector_size(2 * WIDTH), aligned(2), may_alias));
typedef struct { float_part part[PARTS]; } floats;
typedef struct { int_part part[PARTS]; } ints;

PRIMITIVE floats load(const float *from) { RETURN_PARTS(floats, ((const loose_floats *)from)[p]); }
PRIMITIVE ints load_ints(const int32_t *from) { RETURN_PARTS(ints, ((const loose_ints *)from)[p]); }
PRIMITIVE void store(float *to, floats a) { UNROLLED(p, PARTS) ((loose_floats *)to)[p] = a.part[p]; }
PRIMITIVE void store_ints(int32_t *to, ints a) { UNROLLED(p, PARTS) ((loose_ints *)to)[p] = a.part[p]; }
PRIMITIVE floats splat(float x) { RETURN_PARTS(floats, x - (float_part){0}); }
PRIMITIVE ints splat_int(int32_t x) { RETURN_PARTS(ints, x + (int_part){0}); }

#define SAME(i) i
PRIMITIVE ints lane_numbers(void) { RETURN_PARTS(ints, (int_part){EACH_LANE(SAME)} + WIDTH * p); }

/* Four lanes at a time, which beats the gather instructions and needs few registers. */
typedef float float_quad __attribute__((vector_size(16)));
#define QUAD(q) ((float_quad){table[places[4 * (q)]], table[places[4 * (q) + 1]], \
                              table[places[4 * (q) + 2]], table[places[4 * (q) + 3]]})
PRIMITIVE floats gather(const float *table, const uint16_t *places) {
    float_quad quads[4];
    UNROLLED(q, 4) quads[q] = QUAD(q);
#define OCTET(o) _mm256_set_m128(quads[2 * (o) + 1], quads[2 * (o)])
#if WIDTH == 16
    RETURN_PARTS(floats, _mm512_insertf32x8(_mm512_castps256_ps512(OCTET(0)), OCTET(1), 1));
#elif WIDTH == 8
    RETURN_PARTS(floats, OCTET(p));
#else
    RETURN_PARTS(floats, quads[p]);
#endif
}

/* The same from a table of 16. */
#define LOOKED_UP(i) table[places.part[p][i]]
PRIMITIVE floats look_up(const float *table, ints places) {
#if WIDTH == 16
    RETURN_PARTS(floats, _mm512_permutexvar_ps((__m512i)places.part[0], _mm512_loadu_ps(table)));
#else
    RETURN_PARTS(floats, ((float_part){EACH_LANE(LOOKED_UP)}));
#endif
}

/* For a row that another core wrote last, this saves asking for it twice. */
PRIMITIVE void prefetch_to_write(const void *address) { __builtin_prefetch(address, 1); }

PRIMITIVE ints load_shorts(const uint16_t *from) {
#if WIDTH == 16
    RETURN_PARTS(ints, (int_part)_mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)from)));
#elif WIDTH == 8
    RETURN_PARTS(ints, (int_part)_mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)from + p)));
#elif defined(__x86_64__)
    RETURN_PARTS(ints, (int_part)_mm_unpacklo_epi16(
        _mm_loadl_epi64((const __m128i *)(from + 4 * p)), _mm_setzero_si128()));
#else
    RETURN_PARTS(ints, __builtin_convertvector(((const loose_shorts *)from)[p], int_part));
#endif
}

PRIMITIVE floats to_floats(ints a) { RETURN_PARTS(floats, __builtin_convertvector(a.part[p], float_part)); }
PRIMITIVE floats from_bits(ints a) { RETURN_PARTS(floats, (float_part)a.part[p]); }
PRIMITIVE ints to_bits(floats a) { RETURN_PARTS(ints, (int_part)a.part[p]); }

PRIMITIVE floats add(floats a, floats b) { RETURN_PARTS(floats, a.part[p] + b.part[p]); }
PRIMITIVE floats subtract(floats a, floats b) { RETURN_PARTS(floats, a.part[p] - b.part[p]); }
PRIMITIVE floats multiply(floats a, floats b) { RETURN_PARTS(floats, a.part[p] * b.part[p]); }
PRIMITIVE floats divide(floats a, floats b) { RETURN_PARTS(floats, a.part[p] / b.part[p]); }

/* For a vector whose last eight lanes are known to be 0: the compiler then need not compute them. */
PRIMITIVE floats first_half(floats a) { RETURN_PARTS(floats, WIDTH * p < 8 ? a.part[p] : -(float_part){0}); }

/* Integer arithmetic wraps, and shifts bring in zeros. */
#define UNSIGNED(a) ((uint_part)a.part[p])
PRIMITIVE ints add_ints(ints a, ints b) { RETURN_PARTS(ints, (int_part)(UNSIGNED(a) + UNSIGNED(b))); }
PRIMITIVE ints subtract_ints(ints a, ints b) { RETURN_PARTS(ints, (int_part)(UNSIGNED(a) - UNSIGNED(b))); }
PRIMITIVE ints multiply_ints(ints a, ints b) { RETURN_PARTS(ints, (int_part)(UNSIGNED(a) * UNSIGNED(b))); }
PRIMITIVE ints shift_left(ints a, int n) { RETURN_PARTS(ints, (int_part)(UNSIGNED(a) << n)); }
PRIMITIVE ints shift_right(ints a, int n) { RETURN_PARTS(ints, (int_part)(UNSIGNED(a) >> n)); }
PRIMITIVE ints bit_and(ints a, ints b) { RETURN_PARTS(ints, a.part[p] & b.part[p]); }
PRIMITIVE ints bit_xor(ints a, ints b) { RETURN_PARTS(ints, a.part[p] ^ b.part[p]); }

/* A comparison gives -1 in the lanes where it holds, and 0 elsewhere. */
PRIMITIVE ints less(floats a, floats b) { RETURN_PARTS(ints, a.part[p] < b.part[p]); }
PRIMITIVE ints equal(ints a, ints b) { RETURN_PARTS(ints, a.part[p] == b.part[p]); }
PRIMITIVE floats choose(ints mask, floats yes, floats no) {
    RETURN_PARTS(floats, (float_part)((mask.part[p] & (int_part)yes.part[p])
                                      | (~mask.part[p] & (int_part)no.part[p])));
}

/* total + step in the lanes where a < b, and total elsewhere. */
PRIMITIVE ints add_where_less(ints total, ints step, floats a, floats b) {
#if WIDTH == 16
    __m512i sum = (__m512i)total.part[0];
    __mmask16 holds = _mm512_cmp_ps_mask((__m512)a.part[0], (__m512)b.part[0], _CMP_LT_OQ);
    RETURN_PARTS(ints, (int_part)_mm512_mask_add_epi32(sum, holds, sum, (__m512i)step.part[0]));
#else
    return add_ints(total, bit_and(step, less(a, b)));
#endif
}

/* Bit i is set where lane i of a comparison holds. */
PRIMITIVE uint32_t lane_bits(ints mask) {
    uint32_t bits = 0;
#if WIDTH == 16
    bits = _mm512_movepi32_mask((__m512i)mask.part[0]);
#elif WIDTH == 8
    UNROLLED(p, PARTS) bits |= _mm256_movemask_ps((__m256)mask.part[p]) << (WIDTH * p);
#elif defined(__x86_64__)
    UNROLLED(p, PARTS) bits |= _mm_movemask_ps((__m128)mask.part[p]) << (WIDTH * p);
#else
    UNROLLED(i, LANES) bits |= (mask.part[i / WIDTH][i % WIDTH] & 1u) << i;
#endif
    return bits;
}

#if defined(__clang__)
#define SHUFFLE(a, b, F) __builtin_shufflevector(a, b, EACH_LANE(F))
#else
#define SHUFFLE(a, b, F) __builtin_shuffle(a, b, (int_part){EACH_LANE(F)})
#endif
#define ACROSS_8(i) ((i ^ 8) % WIDTH)
#define ACROSS_4(i) ((i ^ 4) % WIDTH)
#define ACROSS_2(i) (i ^ 2)

/* The sum of the lanes, by halves. */
PRIMITIVE float lane_sum(floats a) {
#if WIDTH == 16
    float_part sum = a.part[0] + SHUFFLE(a.part[0], a.part[0], ACROSS_8);
    sum += SHUFFLE(sum, sum, ACROSS_4);
#elif WIDTH == 8
    float_part sum = a.part[0] + a.part[1];
    sum += SHUFFLE(sum, sum, ACROSS_4);
#else
    float_part sum = (a.part[0] + a.part[2]) + (a.part[1] + a.part[3]);
#endif
    sum += SHUFFLE(sum, sum, ACROSS_2);
    return sum[0] + sum[1];
}

#define FROM_BELOW(i, n) (i + WIDTH - (n <= WIDTH ? n : 0))
#define UP_1(i) FROM_BELOW(i, 1)
#define UP_2(i) FROM_BELOW(i, 2)
#define UP_4(i) FROM_BELOW(i, 4)
#define UP_8(i) FROM_BELOW(i, 8)
#define ADD_SHIFTED(a, n, UP) { \
        floats before = a; \
        UNROLLED(p, PARTS) { \
            int from = p - (n > WIDTH ? n / WIDTH : 0); \
            float_part low = from > 0 ? before.part[from - 1] : (float_part){0}; \
            if (from >= 0) a.part[p] += SHUFFLE(low, before.part[from], UP); \
        } \
    }

/* Lane i becomes the sum of lanes 0 to i. */
PRIMITIVE floats prefix_sums(floats a) {
    ADD_SHIFTED(a, 1, UP_1)
    ADD_SHIFTED(a, 2, UP_2)
    ADD_SHIFTED(a, 4, UP_4)
    ADD_SHIFTED(a, 8, UP_8)
    return a;
}

#define ZIP_LOW(i) ((i & ~3) + (i & 3) / 2 + (i & 1) * WIDTH)
#define ZIP_HIGH(i) (ZIP_LOW(i) + 2)
#define BLOCK_LOW(i, size) (i & size ? i - size + WIDTH : i)
#define LOW_4(i) BLOCK_LOW(i, 4)
#define HIGH_4(i) (LOW_4(i) + 4)
#define LOW_8(i) BLOCK_LOW(i, 8)
#define HIGH_8(i) (LOW_8(i) + 8)
#define EXCHANGE(rows, distance, LOW, HIGH) UNROLLED(i, SIDE) if (!(i & distance)) { \
        float_part a = rows[i], b = rows[i + distance]; \
        rows[i] = SHUFFLE(a, b, LOW); \
        rows[i + distance] = SHUFFLE(a, b, HIGH); \
    }
/* AVX2 moves lanes between a register's halves slowly, so there the loads do it. */
#if WIDTH == 8
#define SIDE 4
#define PIECE(from) _mm256_loadu2_m128(from + 4 * LANES, from)
#else
#define SIDE WIDTH
#define PIECE(from) (*(const loose_floats *)(from))
#endif

/* Lane j of columns[i] becomes matrix[j * LANES + i]. */
PRIMITIVE void transpose(const float *matrix, floats *columns) {
    UNROLLED(across, LANES / SIDE) UNROLLED(down, PARTS) {
        float_part rows[SIDE];
        UNROLLED(i, SIDE) rows[i] = PIECE(matrix + (down * WIDTH + i) * LANES + across * SIDE);
        EXCHANGE(rows, 2, ZIP_LOW, ZIP_HIGH)
        EXCHANGE(rows, 1, ZIP_LOW, ZIP_HIGH)
#if WIDTH == 16
        EXCHANGE(rows, 4, LOW_4, HIGH_4)
        EXCHANGE(rows, 8, LOW_8, HIGH_8)
#endif
        UNROLLED(i, SIDE) columns[across * SIDE + i].part[down] = rows[i];
    }
}

#endif
