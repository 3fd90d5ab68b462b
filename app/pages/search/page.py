"""The Search tab: random search over one training run, a round at a time."""

import textwrap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from ravine.app.controls.canvas import Canvas
from ravine.app.controls.form import Form, keys
from ravine.app.controls.layout import column, frame, row
from ravine.app.controls.widgets import (
    Combo,
    Fold,
    Message,
    button,
    caption,
    describe,
    label,
    set_style_property,
)
from ravine.app.figures.search.overview import BestCurvesFigure, SearchFigure, note_on_test
from ravine.app.pages.page import Page
from ravine.app.pages.search.range_rows import RangeRows
from ravine.app.pages.search.trial_table import TrialTable
from ravine.app.views.search import known_trials
from ravine.core.base.errors import BadInput
from ravine.core.base.language import tr, tr_count, translatable
from ravine.core.landscape.surface_base import Point
from ravine.core.network.search import with_trial_as_run
from ravine.core.network.search.result import SearchResult, rounded_span
from ravine.core.network.search.trials import with_settings
from ravine.core.network.search.varied import own_settings, searched_run, varied_settings
from ravine.core.network.search_settings import COMMON, Search, Span, Varied
from ravine.core.optimizers.runs import labels, momentum_key
from ravine.core.scene import Scene

PLACE = ("search",)
RESULTS_WIDTH = 352
HINT = translatable("Drag a box to set the next round's ranges · click a trial to choose it")


class _Steps(Form):
    """Shows the number of steps also where the scene takes it from the Training tab."""

    def display(self, section: Any) -> None:
        super().display(
            replace(section, steps=section.applied_to(self._store.scene.training).steps)
        )


class SearchPage(Page):
    tab = "search"
    invitation = translatable("Press Run to try random settings for one training run.")

    def build(self) -> None:
        self._build_panel()
        self.narrow_button = button(
            tr("Narrow"), tr("Set the next round's ranges around the best trials."), self.narrow
        )
        self.restart_button = button(
            tr("Start over"),
            tr("Remove the later rounds and the test score."),
            self.restart,
            "quiet",
        )
        self.tools.addLayout(row(self.restart_button, self.narrow_button))
        self.advice = label(role="muted", wrap=True)
        self.advice.setAccessibleName(tr("Advice"))
        self.advice.setMinimumHeight(34)  # two lines, so that the plot does not jump
        self.bar.takeAt(1)
        self.bar.insertWidget(1, self.advice, 1)

        self.table = TrialTable()
        self.table.picked.connect(self.choose)
        self.curves = Canvas(self.playback, tr("Curves of the best trials"))
        self.send_button = button(
            tr("Send to Training"),
            tr("Add the chosen trial to the Training tab's runs."),
            self.send,
        )
        self.test_button = button(
            tr("Score on test"),
            tr(
                "Score the chosen trial on the test split. That is done once: choosing by test "
                "score would make it a second validation split."
            ),
            self.score_on_test,
        )
        self.verdict = Message("strong")
        buttons = row(self.send_button, self.test_button, None)
        layout = column(self.table, buttons, self.verdict, self.curves, margins=(6, 6, 8, 0))
        layout.setStretchFactor(self.table, 1)
        layout.setStretchFactor(self.curves, 1)
        self.results_panel = frame("aside", layout)
        self.results_panel.setFixedWidth(RESULTS_WIDTH)
        self.middle.addWidget(self.results_panel)
        self.canvas.boxed.connect(self._box)
        self.canvas.pointed.connect(self._point)
        self.show_status()

    def _build_panel(self) -> None:
        store = self.store
        self.network = label(role="muted", wrap=True)
        self.network.setToolTip(tr("Set these in the Data and Training tabs."))
        self.run = Combo()
        describe(
            self.run, tr("Varied run"), tr("The run of the Training tab whose settings are varied.")
        )
        self.run.activated.connect(self._pick_run)
        self.add(tr("From the Training tab"), self.network, row(caption(tr("run")), self.run))
        self.common, self.own = RangeRows(self._set_range), RangeRows(self._set_range)
        self.own_fold = Fold(tr("More settings of this run"), lambda: self.own)
        self._varied_own: set[str] = set()
        self.add(tr("Vary"), self.common, self.own_fold)
        self.mistake = Message()
        self.more = Fold(
            tr("Seed and axes"), partial(Form, store, PLACE, keys("seed", "x_axis", "y_axis"))
        )
        self.steps = _Steps(store, PLACE, keys("steps"))
        self.add(Form(store, PLACE, keys("trials")), self.steps, self.more, self.mistake)

    @property
    def search(self) -> Search:
        return self.store.scene.search

    def compute(self) -> None:
        if (
            self.stale
            and self.result
            and self.search.tested
            and not known_trials(self.store.scene).trials
        ):
            self.store.edit(PLACE, {"tested": None})  # nobody has picked among the new trials
        super().compute()

    def refresh(self) -> None:
        scene = self.store.scene
        self.network.setText(_describe(scene))
        self.run.show_names(labels(scene.training.runs), scene.training.searched - 1)
        self._show_ranges()
        self.mistake.say()
        if self.unanswered and (known := known_trials(scene)).trials:
            self.work.adopt(scene, known)

    def _show_ranges(self) -> None:
        ranges, own = dict(self.search.ranges), _offered(self.store.scene)
        self.common.display(COMMON, ranges)
        self.own.display(own, ranges)
        varied = own.keys() & ranges.keys()
        if varied - self._varied_own:
            self.own_fold.button.setChecked(True)
        self._varied_own = varied

    def show_result(self) -> None:
        self.table.display(self.result)
        if self.result:
            self.curves.display(BestCurvesFigure, self.result)
        else:
            self.curves.empty()
        self.verdict.say(note_on_test(self.result) if self.result else "")

    def present(self, presenting: bool, magnification: float) -> None:
        super().present(presenting, magnification)
        self.results_panel.setFixedWidth(
            round(RESULTS_WIDTH * (magnification if presenting else 1))
        )

    def choose(self, number: int) -> None:
        self.store.edit(PLACE, {"chosen": number}, "chosen")

    def narrow(self) -> None:
        if self.result:
            with self._showing_mistakes():
                self._next_round(self.result.narrowed())

    def restart(self) -> None:
        self._revise(self.search.restarted())

    def send(self) -> None:
        if self.result and (trial := self.result.chosen):
            with self._showing_mistakes():
                scene = self.store.scene
                training = with_trial_as_run(scene.training, trial)
                self.store.set(scene.edit(training=training, view="training"))

    def score_on_test(self) -> None:
        """End the search at the trials that it has. Otherwise the rest would be trained first."""
        if self.result and (trial := self.result.chosen):
            search = self.search.ended_after(self.result.ran)
            self._revise(search.edit(tested=trial.number, chosen=trial.number))
            self.compute()

    def _pick_run(self, index: int) -> None:
        self.store.edit(["training"], {"searched": index + 1})

    def _revise(self, search: Search) -> None:
        """Change the search, and cancel the trials of the old one."""
        self.job.cancel()
        self.store.edit((), {"search": search})

    @contextmanager
    def _showing_mistakes(self) -> Iterator[None]:
        try:
            yield
        except BadInput as error:
            self.mistake.say(error.problem)

    def _next_round(self, ranges: Mapping[str, Span]) -> None:
        search = self.search.with_next_round(ranges, known_trials(self.store.scene).ran)
        varied_settings(self.store.scene.training, search)
        self._revise(search)
        self.playback.to_end()

    def _set_range(self, key: str, span: Span | None) -> None:
        """A changed range starts the next round. Ticking or unticking starts a new search."""
        ranges = dict(self.search.ranges)
        try:
            if span and key in ranges:
                if span != ranges[key]:
                    self._next_round({key: span})
            elif span:
                search = self.search.restarted().edit(ranges=ranges | {key: span})
                varied_settings(self.store.scene.training, search)
                with_settings(self.store.scene.training, {key: span[0]})
                self._revise(search)
            else:
                del ranges[key]
                self._revise(self.search.restarted().edit(ranges=ranges))
        except BadInput as error:
            raise BadInput(error.problem) from None

    def _box(self, region: str, first: Point, second: Point) -> None:
        if self.result and not self.stale:
            ranges, varied = {}, self.result.varied
            for key, *ends in zip(self.search.axes, first, second, strict=True):
                if key in varied and ends[0] != ends[1]:
                    ranges[key] = rounded_span(varied[key], *sorted(map(varied[key].level, ends)))
            if ranges:
                with self._showing_mistakes():
                    self._next_round(ranges)

    def _point(self, region: str, x: float, y: float) -> None:
        figure = self.canvas.figure
        scatter = figure.scatter if isinstance(figure, SearchFigure) else None
        if region == "trials" and scatter and (trial := scatter.trial_at(x, y)):
            self.choose(trial.number)

    def show_status(self) -> None:
        super().show_status()
        result = None if self.stale else self.result
        chosen = result.chosen if result else None
        self.results_panel.setVisible(self.result is not None)
        self.curves.veil(result is None)
        self.narrow_button.setEnabled(bool(result and result.best))
        self.restart_button.setVisible(bool(self.search.earlier or self.search.tested))
        self.send_button.setEnabled(chosen is not None)
        untested = not self.search.tested and not self.job.busy
        self.test_button.setEnabled(bool(untested and chosen and not chosen.outcome.ending))
        warning = _warning(result, self.job.busy) if result else ""
        self.advice.setText(warning or (tr(HINT) if result and result.trials else ""))
        set_style_property(self.advice, "role", "warning" if warning else "muted")


def _offered(scene: Scene) -> dict[str, Varied]:
    """The run's own settings, and those that the search still varies from another run."""
    own, keys = {}, scene.search.keys
    if scene.training.runs:
        run = searched_run(scene.training)
        alias = momentum_key(run.optimizer)  # the momentum row stands for it
        own = {
            key: value for key, value in own_settings(run).items() if key != alias or key in keys
        }
    missing = Varied(tr("This run has no such setting."))
    return own | {key: missing for key in keys if key not in COMMON and key not in own}


def _warning(result: SearchResult, busy: bool) -> str:
    if lost := result.lost:
        first, ending = lost[0].number, lost[0].outcome.ending
        cause = textwrap.shorten(ending.detail if ending else "", 120, placeholder="…")
        return tr_count(
            "Trial {first} was lost, and Run tries it again. Cause: {cause}",
            "{count} trials were lost, and Run tries them again. Trial {first}: {cause}",
            len(lost),
            first=first,
            cause=cause,
        )
    return "" if busy or not result.ran else result.warning


def _describe(scene: Scene) -> str:
    hidden, data = scene.training.hidden, scene.data.name
    if len(set(hidden)) == 1 and "width" not in scene.search.keys:
        return tr_count(
            "A network with {count} hidden layer of {width}, on {data}.",
            "A network with {count} hidden layers of {width}, on {data}.",
            len(hidden),
            width=hidden[0],
            data=data,
        )
    return tr_count(
        "A network with {count} hidden layer, on {data}.",
        "A network with {count} hidden layers, on {data}.",
        len(hidden),
        data=data,
    )
