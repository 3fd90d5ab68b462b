"""The views of the Training tab."""

from ravine.app.figures.training import TrainingFigure
from ravine.app.views import View
from ravine.app.views.network_landscape import NETWORK_LANDSCAPE
from ravine.core.network.comparison import Comparison, compare, run_keys

VIEWS = (
    View(
        "training",
        "Curves",
        "Loss and accuracy through training, and the insides of the chosen run.",
        lambda scene: tuple(run_keys(scene.data, scene.training).values()),
        lambda scene, report: compare(scene.data, scene.training, report),
        TrainingFigure,
        Comparison.rows,
        slow=True,
        stopped=Comparison.stopped,
        dress=lambda result, scene: result.shown_as(scene.data, scene.training),
    ),
    NETWORK_LANDSCAPE,
)
