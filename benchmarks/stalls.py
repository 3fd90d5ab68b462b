"""The longest that each action blocks the window, and what an idle window costs.

python benchmarks/stalls.py [--quick] [--cpu] [--size WIDTH HEIGHT]

Set QT_SCALE_FACTOR=2 for a dense screen. The status is 1 if a stall is over its limit.
"""

import argparse
import gc
import math
import statistics
import sys
import time
from functools import partial

from driving import mouse, open_window, settle
from PyQt6.QtCore import QEventLoop, QTimer
from PyQt6.QtWidgets import QAbstractButton, QComboBox, QSlider, QWidget
from timing import show

from ravine.app.export.kinds import KINDS
from ravine.core import OPTIMIZERS
from ravine.core.landscape.surfaces import SURFACES
from ravine.core.scene import TAB_OF, TABS, Scene
from ravine.core.scene.file import load_scene
from ravine.core.scene.lessons import lessons

SMALL = {"data": {"source": "moons"}, "training": {"steps": 60}, "search": {"trials": 8}}
LONG_FORMULA = " + ".join(f"sin({n}x)cos(y/{n})/{n}" for n in range(1, 45))
MANY_RUNS = [{"optimizer": "adam", "lr": 0.01 * n} for n in range(1, 33)]
TINY = {"data": {"source": "moons", "train_size": 20}, "training": {"steps": 1, "hidden": [2]}}
LARGE = {
    "100,000 noisy steps": {"landscape": {"steps": 100_000, "noise": 1}},
    "32 runs": {"landscape": {"steps": 1000, "runs": MANY_RUNS}},
    "a long formula": {"landscape": {"surface": LONG_FORMULA}},
    "12 rows of 200 layers": {
        "view": "activations",
        "activations": {
            "layers": 200,
            "rows": [{"initializer": "normal", "std": 0.02 * n} for n in range(1, 13)],
        },
    },
    "32 networks": SMALL | {"view": "training", "training": {"steps": 60, "runs": MANY_RUNS}},
    "5,000 trials": TINY | {"view": "search", "search": {"trials": 5000}},
}

ORDINARY_LIMIT, LARGE_LIMIT = 0.1, 0.25  # seconds

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--quick", action="store_true", help="take fewer actions, and stop long work")
parser.add_argument("--cpu", action="store_true", help="on a busy machine, count only CPU time")
parser.add_argument("--size", nargs=2, type=int, default=(1280, 720))
given = parser.parse_args()
size, clock = given.size, time.thread_time if given.cpu else time.perf_counter
window = open_window(size)
store, landscape, every_stall, too_long = window.store, window.page, [], []
collection_starts, collections = [], []  # in seconds


def time_collection(phase, info):
    if phase == "start":
        collection_starts.append(clock())
    else:
        collections.append(clock() - collection_starts.pop())


def measure(what, actions, limit=ORDINARY_LIMIT):
    """`actions` are pairs of a name and a function."""
    stalls, earlier = {}, len(collections)
    stop_after = (2 if limit == LARGE_LIMIT else 1) if given.quick else math.inf
    for name, action in actions:
        began = clock()
        action()
        window.page.transport.loop.setChecked(False)  # or the painting would never end
        window.page.playback.pause()
        stall = max(clock() - began, settle(window, clock, stop_after))
        every_stall.append(stall)
        stalls[name] = max(stall, stalls.get(name, 0))
    # A collection stops every thread, so it counts even if it fell between two actions.
    stalls["garbage collection"] = max(collections[earlier:], default=0)
    too_long.extend(f"{what}: {name}" for name, stall in stalls.items() if stall > limit)
    worst = sorted(stalls, key=stalls.get, reverse=True)[:3]
    listed = ", ".join(f"{name} {stalls[name] * 1e3:.0f} ms" for name in worst)
    print(f"{what:<28}{listed}", flush=True)


def some(items):
    return list(items)[:: 3 if given.quick else 1]


def opening(scene):
    return partial(store.open, load_scene(scene))


def pick(combo, index):
    combo.setCurrentIndex(index)
    combo.activated.emit(index)


def click(widget, across, down):
    for kind in ("hover", "press", "release"):
        mouse(widget, kind, across * widget.width(), down * widget.height())


def every_control(view):
    """Each button, slider and choice that is shown, and those that they reveal."""
    scene, seen = load_scene(SMALL | {"view": view}), set()
    yield "open", partial(store.open, scene)
    yield "run", window.page.ask
    while fresh := [
        w for w in window.page.findChildren(QWidget) if w.isVisible() and w not in seen
    ]:
        widget = fresh[0]
        seen.add(widget)
        name, actions = widget.accessibleName(), []
        if isinstance(widget, QSlider):
            actions = [partial(click, widget, 0.3, 0.5)]
        elif isinstance(widget, QComboBox):
            actions = [partial(pick, widget, index) for index in (widget.count() - 1, 0)]
        elif isinstance(widget, QAbstractButton) and not opens_something(widget):
            actions = [widget.click]
        yield from ((name, action) for action in actions)
        if store.scene != scene:
            yield f"undoing {name}", partial(store.set, scene)


def opens_something(button):
    has_menu = getattr(button, "menu", lambda: None)()
    return has_menu or button.text().endswith("…") or "options" in button.accessibleName()


def around(scene):
    """The common actions on a scene, in every view of its tab."""
    yield "open", opening(scene)
    for view in TABS[window.page.tab]:
        page = window.page
        yield view, partial(store.show_view, view)
        yield f"{view}: run", page.ask
        yield f"{view}: start", page.playback.to_start
        yield f"{view}: end", page.playback.to_end
        yield f"{view}: click", partial(click, page.canvas, 0.4, 0.4)
        for less in (40, 0):
            yield f"{view}: resize", partial(window.resize, size[0] - less, size[1] - less)
    for theme in ("dark", "light"):
        yield "theme", partial(window.set_theme, theme)
    yield "present", window.presenter.toggle
    yield "present", window.presenter.toggle
    yield "leave", opening({})


def each(names, action):
    return [(name, partial(action, name)) for name in names]


gc.callbacks.append(time_collection)
measure("a view, first time", each(TAB_OF, store.show_view))
measure("a view, again", each(TAB_OF, store.show_view))
store.open(Scene())
measure("adding a run", each(OPTIMIZERS.names, landscape.add_button.add))
measure(
    "a surface, for them all",
    each(SURFACES.names, lambda name: pick(landscape.picker.combo, SURFACES.names.index(name))),
)
store.open(Scene())
typed = [(f"{n} keys", LONG_FORMULA[:n].rpartition(" + ")[0]) for n in (30, 300, 999)]
measure("a formula", [(n, partial(landscape.picker.field.textEdited.emit, t)) for n, t in typed])
measure("a lesson", each(some(lessons()), lambda name: window.documents.open(lessons()[name])))
store.open(Scene())
measure(
    "the export dialog",
    [("open", window.export), *each(KINDS, lambda kind: window.export_dialog.choose(kind))],
)
window.export_dialog.reject()
for view in [views[0] for views in TABS.values()] if given.quick else TAB_OF:
    measure(f"{view}: controls", every_control(view))
for name, scene in LARGE.items():
    measure(name, around(scene), LARGE_LIMIT)
median, longest = statistics.median(every_stall) * 1e3, max(every_stall) * 1e3
print(f"{len(every_stall)} actions: the median {median:.0f} ms, the longest {longest:.0f} ms")
landscape.playback.to_end()
for wait in (5000, 3000):  # the first lets timers run out
    loop, used = QEventLoop(), time.process_time()
    QTimer.singleShot(wait, loop.quit)
    loop.exec()
print(f"idle: {(time.process_time() - used) / 3:.2%} of a core")
show("the longest garbage collection", max(collections))
window.shut_down()
if too_long:
    sys.exit(f"over the limit: {'; '.join(too_long)}")
