"""Every format, family and command as a whole process, beside the peers that do the same job.

Filters: format, family or command; a name (pdf, ctm, report); an input (small, large, and for
families also wide, short and long). `alone` leaves out the peers, and `patient` lets them finish.
"""

from benchmarks.harness import wanted
from benchmarks.matrix import commands, families, formats
from benchmarks.matrix.race import Race


def run(*filters: str) -> None:
    race = Race(alone="alone" in filters, patient="patient" in filters)
    filters = tuple(set(filters) - {"alone", "patient"})
    for part in formats, families, commands:
        for case, job in part.cases():
            if wanted(case, filters):
                race.run(case, job())
