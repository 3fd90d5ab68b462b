"""The paths of all the runs of a landscape."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from ravine.core.descent import Path, follow
from ravine.core.landscape import Landscape
from ravine.core.progress import Cache, Report, share, silent
from ravine.core.runs import MOST_RUNS, Run, labels

_paths = Cache[Path](MOST_RUNS + 8)


@dataclass(frozen=True, eq=False)
class Racer:
    label: str
    settings: str
    colour: int
    path: Path
    run: Run | None = None


@dataclass(frozen=True, eq=False)
class Race:
    landscape: Landscape
    racers: tuple[Racer, ...]  # the visible runs

    @property
    def chosen(self) -> Racer | None:
        """The chosen run or, if that is hidden, the first that is not."""
        runs, index = self.landscape.runs, self.landscape.chosen - 1
        matches = [racer for racer in self.racers if racer.run is runs[index]]
        return next(iter(matches or self.racers), None)

    def rows(self) -> Iterator[tuple[object, ...]]:
        yield "run", "step", "x", "y", "loss"
        for racer in self.racers:
            points, losses = racer.path.points.tolist(), racer.path.losses.tolist()
            for step, ((x, y), loss) in enumerate(zip(points, losses, strict=True)):
                yield racer.label, step, x, y, loss


def race(landscape: Landscape, report: Report = silent) -> Race:
    """Only the paths whose own settings have changed are computed again."""
    racers = []
    for index, (run, label) in enumerate(zip(landscape.runs, labels(landscape.runs), strict=True)):
        if run.visible:
            course, start = landscape.course(run), landscape.start
            part = share(report, index, len(landscape.runs))
            compute = partial(follow, course, run.optimizer.build(), start, part)
            path = _paths.get((course, run.optimizer, start), compute)
            racers.append(Racer(label, run.describe(), run.colour or 1, path, run))
    return Race(landscape, tuple(racers))
