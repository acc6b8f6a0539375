"""What the EM trainers share: their start, their memory, and when more steps would not matter."""

from typing import Any, ClassVar

from lda_cli.models.tables import table_width
from lda_cli.models.trainer import Settings, Task
from lda_cli.models.warm_up import WarmedTrainer

WINDOW = 10
LEAST_GAIN = 1e-3
ROUNDING = 1e-6


class EmTrainer(WarmedTrainer[Settings]):
    """EM that sets out from a short Gibbs chain, which itself sets out from rough topics."""

    STARTS_ROUGH: ClassVar[bool] = True

    @classmethod
    def memory_needed(cls, task: Task[Any]) -> int:
        documents, width = task.documents, table_width(task.topics)
        return 24 * len(documents.tokens) + width * (16 * len(documents) + 28 * documents.n_words)

    def has_levelled_off(self) -> bool:
        """Whether ten steps lowered the perplexity by under 0.1%, and by less than the ten before.

        Near a saddle the gains are tiny too, but growing.
        """
        if len(self.trace) <= 2 * WINDOW:
            return False
        first, middle, last = (value for _, value in self.trace[-2 * WINDOW - 1 :: WINDOW])
        return last - middle < min(LEAST_GAIN, max(middle - first, ROUNDING))
