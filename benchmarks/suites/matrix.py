"""Every format, family and command as a whole process, beside the peers that do the same job.

Filters: format, family or command; a name (pdf, ctm, report); an input (small, large, and for
families also wide, short and long). It takes about seven minutes. `alone` leaves out the peers,
`thorough` adds them for those three inputs and the small formats, and `patient` lets them finish.
"""

from benchmarks.harness import wanted
from benchmarks.matrix import commands, families, formats
from benchmarks.matrix.race import Race


def run(*filters: str) -> None:
    options = {name: name in filters for name in ("alone", "thorough", "patient")}
    race, filters = Race(**options), tuple(set(filters) - set(options))
    for part in formats, families, commands:
        for case, job in part.cases():
            if wanted(case, filters):
                race.run(case, job())
