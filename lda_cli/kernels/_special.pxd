# Elementary and special functions on sixteen lanes, good to about 2e-7 and the same in every build.
from lda_cli.kernels._vector cimport (
    LANES, add, add_ints, bit_and, choose, divide, floats, from_bits, ints, less, load, multiply,
    shift_left, shift_right, splat, splat_int, store, subtract, subtract_ints, to_bits, to_floats,
)


cdef inline floats larger(floats a, floats b) noexcept nogil:
    return choose(less(a, b), b, a)


cdef inline float row_maximum(const float *row, Py_ssize_t width) noexcept nogil:
    cdef floats best = load(row)
    cdef float lanes[LANES]
    cdef Py_ssize_t vector, lane, half = LANES // 2
    for vector in range(1, width // LANES):
        best = larger(best, load(row + vector * LANES))
    store(lanes, best)
    while half:
        for lane in range(half):
            lanes[lane] = max(lanes[lane], lanes[lane + half])
        half //= 2
    return lanes[0]


cdef inline floats horner(floats higher, floats x, float coefficient) noexcept nogil:
    return add(multiply(higher, x), splat(coefficient))


cdef inline floats logarithm(floats x) noexcept nogil:
    """For positive, normal x: x = 2^e m with m near 1, and ln m = 2 artanh((m − 1) / (m + 1))."""
    cdef ints root_half = splat_int(0x3F3504F3)
    cdef ints bits = add_ints(to_bits(x), subtract_ints(to_bits(splat(1)), root_half))
    cdef floats exponent = to_floats(subtract_ints(shift_right(bits, 23), splat_int(127)))
    cdef floats m = from_bits(add_ints(bit_and(bits, splat_int(0x7FFFFF)), root_half))
    cdef floats z = divide(subtract(m, splat(1)), add(m, splat(1)))
    cdef floats square = multiply(z, z)
    cdef floats series = horner(horner(splat(2 / 9.0), square, 2 / 7.0), square, 2 / 5.0)
    series = horner(horner(series, square, 2 / 3.0), square, 2)
    return add(multiply(exponent, splat(0.6931471805599453)), multiply(z, series))


cdef inline floats exponential(floats x) noexcept nogil:
    """For x up to 88. Below −87 it stays at exp(−87), so it is never subnormal."""
    x = larger(x, splat(-87))
    # Adding 1.5 × 2^23 rounds to an integer, which is left in the low bits.
    cdef floats rounded = horner(x, splat(1.4426950408889634), 12582912)
    cdef floats exponent = subtract(rounded, splat(12582912))
    cdef floats rest = subtract(x, multiply(exponent, splat(0.693359375)))
    rest = add(rest, multiply(exponent, splat(2.1219444005469058e-4)))
    cdef floats series = horner(horner(splat(1 / 720.0), rest, 1 / 120.0), rest, 1 / 24.0)
    series = horner(horner(horner(horner(series, rest, 1 / 6.0), rest, 0.5), rest, 1), rest, 1)
    return from_bits(add_ints(to_bits(series), shift_left(to_bits(rounded), 23)))


cdef inline floats digamma_rest(floats x) noexcept nogil:
    """ψ(x) − ln(x + 4), for x from 1e-30 to 1e18: four steps of recurrence, then the series."""
    cdef floats outer = multiply(x, add(x, splat(3))), slope = horner(x, splat(2), 3)
    cdef floats steps = add(divide(slope, outer), divide(slope, add(outer, splat(2))))
    cdef floats inverse = divide(splat(1), add(x, splat(4)))
    cdef floats square = multiply(inverse, inverse)
    cdef floats series = horner(horner(splat(-1 / 252.0), square, 1 / 120.0), square, -1 / 12.0)
    return subtract(multiply(horner(series, inverse, -0.5), inverse), steps)


cdef inline floats digamma(floats x) noexcept nogil:
    return add(logarithm(add(x, splat(4))), digamma_rest(x))


cdef inline floats log_gamma_rest(floats x) noexcept nogil:
    """ln Γ(x) − (x − ½) ln(x + 4) + x, up to a constant. It stays small however large x is."""
    cdef floats inverse = divide(splat(1), add(x, splat(4)))
    cdef floats square = multiply(inverse, inverse), outer = multiply(x, add(x, splat(3)))
    cdef floats steps = multiply(multiply(outer, square), multiply(add(outer, splat(2)), square))
    cdef floats series = horner(horner(splat(1 / 1260.0), square, -1 / 360.0), square, 1 / 12.0)
    return subtract(multiply(series, inverse), logarithm(steps))
