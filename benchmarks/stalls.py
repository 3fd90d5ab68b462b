"""The longest that each action holds up the window, and what an idle window costs.

python benchmarks/stalls.py [WIDTH HEIGHT]     set QT_SCALE_FACTOR=2 for a dense screen
"""

import gc
import sys
import time
from functools import partial

from driving import open_window, settle
from PyQt6.QtCore import QEventLoop, QTimer

from ravine.core import OPTIMIZERS
from ravine.core.scene import TAB_OF, Scene
from ravine.core.scene_file import lessons, load_scene
from ravine.core.surfaces import SURFACES

size = tuple(map(int, sys.argv[1:])) or (1280, 720)
window = open_window(size)
gc.freeze()
store, landscape = window.store, window.page


def measure(what, actions):
    stalls = {}
    for name, action in actions.items():
        began = time.perf_counter()
        action()
        stalls[name] = max(time.perf_counter() - began, settle(window))
    worst = sorted(stalls, key=stalls.get, reverse=True)[:4]
    print(
        f"{what:<24}" + ", ".join(f"{name} {stalls[name] * 1e3:.0f} ms" for name in worst),
        flush=True,
    )


def opening(**scene):
    return partial(store.open, load_scene(scene))


views = {view: partial(store.show_view, view) for view in TAB_OF}
measure("a view, first time", views)
measure("a view, again", views)
store.open(Scene())
measure(
    "a surface",
    {name: partial(landscape.picker.combo.textActivated.emit, name) for name in SURFACES.names},
)
store.open(Scene())
measure(
    "adding a run", {name: partial(landscape.add_button.add, name) for name in OPTIMIZERS.names}
)
measure(
    "a lesson", {name: partial(window.documents.open, file) for name, file in lessons().items()}
)
store.open(Scene())
measure(
    "the window",
    {
        "inspector": landscape.aside.inspect_button.click,
        "results": landscape.aside.results_button.click,
        "export": window.export,
        "close": lambda: window.export_dialog.reject(),
        "dark": partial(window.set_theme, "dark"),
        "resize": partial(window.resize, size[0] - 50, size[1] - 30),
    },
)
measure(
    "large scenes",
    {
        "100,000 noisy steps": opening(landscape={"steps": 100_000, "noise": 1}),
        "to their end": landscape.playback.to_end,
        "32 runs": opening(
            landscape={
                "steps": 1000,
                "runs": [{"optimizer": "adam", "lr": 0.01 * n} for n in range(32)],
            }
        ),
        "32 plots": views["grid"],
        "200 layers": opening(view="activations", activations={"layers": 200}),
    },
)
store.open(Scene())
landscape.playback.to_end()
for wait in (2000, 3000):  # the first lets timers run out
    loop, used = QEventLoop(), time.process_time()
    QTimer.singleShot(wait, loop.quit)
    loop.exec()
print(f"idle: {(time.process_time() - used) / 3:.2%} of a core")
window.shut_down()
