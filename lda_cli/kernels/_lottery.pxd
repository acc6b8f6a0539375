# Any number of draws from one row of topic weights: first a lane, then a topic within the lane.
from libc.stdint cimport int64_t

from lda_cli.kernels._vector cimport (
    LANES, add, count_bits, floats, lane_bits, less, load, multiply, prefix_sums, splat, store,
)

cdef struct Lottery:
    int n_topics
    int64_t stride
    float *sums  # running down each lane
    float before[LANES + 1]  # the weight of the lanes before each; the last is the total


cdef inline float fill(Lottery *lottery, const float *one, const float *other) noexcept nogil:
    """Weighs each topic by the product of two rows, and returns the total."""
    cdef floats running = splat(0)
    cdef float *sums = lottery.sums
    cdef int64_t topic = 0
    while topic < lottery.stride:
        running = add(running, multiply(load(one + topic), load(other + topic)))
        store(sums + topic, running)
        topic += LANES
    lottery.before[0] = 0
    store(lottery.before + 1, prefix_sums(running))
    return lottery.before[LANES]


cdef inline int winner(const Lottery *lottery, float target) noexcept nogil:
    """The topic at `target`, which is from 0 to the total."""
    cdef int topic = count_bits(lane_bits(less(load(lottery.before + 1), splat(target))) & 0x7FFF)
    cdef float remainder = target - lottery.before[topic]
    cdef int half, left = lottery.stride // LANES
    while left > 1:
        half = left >> 1
        topic += LANES * half * (lottery.sums[topic + LANES * (half - 1)] < remainder)
        left -= half
    # Rounding can carry a draw onto the padding.
    return topic if topic < lottery.n_topics else max(topic - LANES, 0)
