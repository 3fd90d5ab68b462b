"""Keeps labels and notes in place while the pointer moves: calmer and quicker than placing."""

from dataclasses import replace

from ravine.app.figures.landscape.race import RaceFigure
from ravine.core.landscape.race import Race


class HeldText:
    """The places of a figure's text. Labels stay on the page, or else they move with the view."""

    def __init__(self, figure: RaceFigure, *, view_moves: bool) -> None:
        self.view_moves = view_moves
        self._places = [label.centre for label in figure.labels]
        self._steps: list[int] = []
        if view_moves:
            for index, (track, label) in enumerate(zip(figure.tracks, figure.labels, strict=False)):
                self._steps.append(track.step_nearest(label.anchor))
                self._places[index] = label.centre - track.origin_of(self._steps[-1])
        self._offsets = {note.index: note.offset.clip(-1, 1).tolist() for note in figure.notes}

    def applied_to(self, race: Race) -> Race:
        landscape = race.landscape
        if self._offsets:
            notes = [
                note if note.offset else replace(note, offset=self._offsets.get(index, ()))
                for index, note in enumerate(landscape.notes)
            ]
            landscape = replace(landscape, notes=tuple(notes))
        places = tuple((float(x), float(y)) for x, y in self._places)
        return replace(
            race, landscape=landscape, label_places=places, label_steps=tuple(self._steps)
        )
