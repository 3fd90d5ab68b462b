"""From a mouse event to the finished paint, at 1280×720.

Each gesture takes turns with the same peer: matplotlib redrawing 4 runs of 1,000 steps. It is timed
twice. First each side makes ten moves in a row, 60 a second, as in a real drag. Then the sides
change after every move, so each starts with the other's code and data in the processor's caches.
"""

import itertools
import math
import os
import statistics
import time

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the `ravine` command does

from driving import finish, mouse, open_window, settle
from matplotlib_race import dragging
from PyQt6.QtWidgets import QSlider
from timing import medians, seconds, show

from ravine.app.controls.slider import Notches
from ravine.app.runtime.jobs import Job
from ravine.core.landscape.settings import CLASSIC, Landscape
from ravine.core.scene import Scene

EIGHT = (*CLASSIC, "Nesterov", "RMSProp", "AdamW", "Lion")
window = open_window()
page, turns = window.page, itertools.count()
redraw = dragging((page.canvas.width(), page.figures.height()))


def load(view="paths", optimizers=CLASSIC, **landscape):
    base = Landscape.read(landscape)
    window.store.open(
        Scene(view=view, landscape=base.edit(runs=[base.new_run(name) for name in optimizers]))
    )
    settle(window)


def in_turns(*works, rounds):
    """The median seconds of each. They change after `in_a_row` calls."""
    times = [[] for _ in works]
    for _ in range(rounds // in_a_row):
        for work, own in zip(works, times, strict=True):
            for _ in range(in_a_row):
                own.append(seconds(work))
                if in_a_row > 1:
                    time.sleep(max(1 / 60 - own[-1], 0))
    return map(statistics.median, times)


def gesture(what, widget, grip, points):
    settle(window)
    window.page.playback.to_end()  # the drag before this one ended in a replay
    jobs, remaining = window.findChildren(Job), iter(points)
    finish(jobs)

    def move():
        before = window.store.scene
        mouse(widget, "move", *next(remaining))
        finish(jobs)
        assert window.store.scene is not before, "the move has changed nothing"

    def peer():
        redraw((-7 + math.cos(next(turns)), 2))

    for kind in ("hover", "press"):
        mouse(widget, kind, *grip)
    show(what, *in_turns(move, peer, rounds=len(points)), "matplotlib")
    mouse(widget, "release", *grip)


def drag(what, grip=None, radius=25):
    """Circle around the start handle, or around another point of the canvas."""
    settle(window)
    x, y = grip = grip or page.canvas.figure.regions()[0].handle
    circle = [(x + radius * math.cos(n / 7), y + radius * math.sin(n / 7)) for n in range(40)]
    gesture(what, page.canvas, grip, circle)


def slide(what, name):
    """Move through the 20 values around a slider's own. None comes twice, so none is cached."""
    window.store.open(Scene(view="activations"))
    settle(window)
    slider = next(
        each for each in window.page.findChildren(QSlider) if each.accessibleName().startswith(name)
    )
    values = Notches(slider.parent().parameter).values
    others = {values.index(value) for value in values if value != values[slider.value()]}
    notches = sorted(sorted(others, key=lambda notch: abs(notch - slider.value()))[:20])
    grip, *points = [(slider._x(n / slider.maximum()), 10) for n in (slider.value(), *notches)]
    gesture(what, slider, grip, points)


for in_a_row in (10, 1):
    print(f"Moves in a row: {in_a_row}")
    load(steps=1000)
    drag("drag, 4 runs of 1000 steps")
    load(steps=1000, optimizers=EIGHT)
    drag("drag, 8 runs of 1000 steps")
    load(steps=1000, optimizers=EIGHT, surface="rosenbrock")
    drag("drag, 8 runs of 1000 steps, rosenbrock")
    drag("pan, the same", (600, 200), radius=150)  # far enough to need new contours at times
    load(steps=1000, optimizers=EIGHT, surface="sin(x)cos(y) + (x² + y²)/10")
    drag("drag, 8 runs of 1000 steps, a typed formula")
    load("3d", steps=1000, optimizers=EIGHT, surface="himmelblau", start=(1, -1))  # off the rim
    drag("drag in 3D, 8 runs of 1000 steps")
    drag("orbit, the same", (800, 100))
    slide("Activations, one row's std slider", "std")
    slide("Activations, the width slider", "width")
jobs = window.findChildren(Job)
for noise in (0, 1):
    load(steps=100_000, noise=noise)
    page.playback.to_start()
    frame = medians(lambda: (page.playback.advance(1 / 60), finish(jobs)), rounds=450)
    show(f"a frame of playing 100,000 steps, noise {noise}", *frame)
window.shut_down()
