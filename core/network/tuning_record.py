"""What a scene remembers of how its training runs were tuned."""

from dataclasses import dataclass
from typing import Annotated

from ravine.core.optimizers.runs import MAX_RUNS
from ravine.core.settings.parameters import Choice, Number, Text
from ravine.core.settings.section import Section, Tables

FINDINGS = "tuned", "solved", "at-edge", "no-score", "no-lr"
TUNED, SOLVED, AT_EDGE, NO_SCORE, NO_LR = FINDINGS


@dataclass(frozen=True)
class TunedRun(Section):
    checksum: Annotated[str, Text("Of the run and its training rows, as tuning left them.", 8)] = ""
    finding: Annotated[str, Choice("Whether tuning found a best lr.", FINDINGS)] = TUNED


@dataclass(frozen=True)
class TuningRecord(Section):
    rates: Annotated[int, Number("The learning rates that each run tried.", 0, whole=True)] = 0
    seeds: Annotated[int, Number("The seeds that each rate was tried with.", 1, whole=True)] = 1
    validation_rows: Annotated[int, Number("The rows that scored a trial.", 0, whole=True)] = 0
    runs: Annotated[tuple[TunedRun, ...], Tables("", TunedRun, MAX_RUNS)] = ()
