"""What an export will take: the view's work, then painting and encoding each frame."""

from ravine.app.export.options import PAGE, SWEEP_VALUES, Options
from ravine.app.views import find_view
from ravine.core.base.cost import Cost
from ravine.core.base.language import translatable
from ravine.core.scene import Scene
from ravine.core.scene.sweep import Sweep

ADVICE = translatable("Reduce seconds, fps or size.")
# Seconds for each frame, and for each of its pixels. A new result needs a new layout and backdrop.
PAINT, PAINT_PIXEL = 3e-3, 2e-9
LAYOUT, LAYOUT_PIXEL = 1.5e-2, 1e-8
ENCODE_PIXEL = {".gif": 4e-9, ".mp4": 6e-9, ".png": 3e-8}
PAGE_PICTURES = 0.5  # seconds for one state of a web page, in each theme and layout
BYTES_PER_PIXEL = 50  # the kept layers, and the frames that wait for the encoder
SAMPLES = (0.0, 0.25, 0.5, 0.75, 1.0)  # of a sweep, which may change the cost


def clip_cost(scene: Scene, options: Options, suffix: str) -> Cost:
    """The cost of a clip's frames. A result that all of them share is not counted."""
    if suffix == PAGE and options.sweep:
        return (Cost(PAGE_PICTURES) + frame_work(scene, options)) * SWEEP_VALUES
    if not options.moves(suffix):
        return Cost()
    width, height = options.pixels
    pixels = width * height
    frame = Cost(PAINT + pixels * (PAINT_PIXEL + ENCODE_PIXEL[suffix]), pixels * BYTES_PER_PIXEL)
    if options.sweep or options.turn:
        frame += Cost(LAYOUT + pixels * LAYOUT_PIXEL) + frame_work(scene, options)
    return frame * options.frame_count


def frame_work(scene: Scene, options: Options) -> Cost:
    """The mean cost of the result that one frame shows."""
    view = find_view(scene.view)
    if not options.sweep:
        return view.cost(scene)
    sweep = Sweep.parse(options.sweep, scene)
    costs = (view.cost(sweep.at(scene, progress)) for progress in SAMPLES)
    return sum(costs, Cost()) * (1 / len(SAMPLES))
