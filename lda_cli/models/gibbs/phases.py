"""When a Gibbs fit stops burning in, which sweeps it averages, and when it ends."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

MEASURE_EVERY = 10
LEAST_THINNING = 4
HOT_SWEEPS = 50
HELD_SWEEPS = 200
SHORTEST_BURN_IN = 2 * HELD_SWEEPS
LONGEST_BURN_IN = 1500
LONGEST_AVERAGING = 500
SETTLED_GAIN = 0.02
"""The log-likelihood per token that the second half of a burn-in may still have gained."""
WARM_BURN_IN = 10
WARM_AVERAGING = 100


@dataclass(frozen=True)
class Phases:
    MOST_SAMPLES: ClassVar[int] = 100

    burn_in: int | None = None
    end: int | None = None
    reason: str = ""
    hot: int = HOT_SWEEPS
    """The first sweeps, which run under large priors."""
    held: int = HELD_SWEEPS
    """The sweeps before any prior is learned."""

    @classmethod
    def of(
        cls,
        iterations: int | None,
        trace: Sequence[tuple[int, float]],
        average: bool,
        is_warm: bool,
    ) -> Self:
        """Equal halves where `iterations` are given; else the likelihood ends the burn-in."""
        if iterations is not None:
            burn_in = iterations // 2 if average else iterations - 1
            start = min(HOT_SWEEPS, iterations // 5), min(HELD_SWEEPS, 2 * iterations // 5)
            return cls(burn_in, iterations, "as asked", *((0, 0) if is_warm else start))
        if is_warm:
            burn_in, averaging, reason = WARM_BURN_IN, WARM_AVERAGING, "the chain started settled"
        elif settled := _settled_at(trace):
            burn_in, averaging = settled, min(settled, LONGEST_AVERAGING)
            reason = f"the likelihood had levelled off by sweep {settled}"
            if settled >= LONGEST_BURN_IN:
                reason = f"the burn-in reached its limit of {settled} sweeps"
        else:
            return cls()
        if not average:
            return cls(burn_in, burn_in + 1, reason, 0, 0)
        reason = f"{reason}, and {averaging} more were averaged"
        return cls(burn_in, burn_in + averaging, reason, 0, 0)

    def is_sampled(self, sweep: int, most_samples: int) -> bool:
        """Samples are spread evenly over the sweeps after the burn-in, and include the last."""
        if self.burn_in is None or self.end is None or not self.burn_in < sweep <= self.end:
            return False
        thinning = -(-(self.end - self.burn_in) // min(most_samples, self.MOST_SAMPLES))
        return (self.end - sweep) % max(thinning, LEAST_THINNING) == 0


def _settled_at(trace: Sequence[tuple[int, float]]) -> int | None:
    """The first sweep at which the likelihood is little above that of half as many sweeps."""
    for index in range(SHORTEST_BURN_IN // MEASURE_EVERY - 1, len(trace)):
        sweep, half = trace[index][0], index // 2
        # Means of three, since a small corpus's likelihood is noisy.
        gain = sum(trace[index - back][1] - trace[half - back][1] for back in range(3)) / 3
        if gain < SETTLED_GAIN or sweep >= LONGEST_BURN_IN:
            return sweep
    return None
