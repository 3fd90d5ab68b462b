"""The peer: the classic race as one would draw it in matplotlib.

python benchmarks/matplotlib_race.py FILE     a still (.png), or 150 frames (.gif, .mp4)
"""

import sys

import matplotlib

matplotlib.use("Agg")
import matplotlib.pyplot as plt
import numpy as np

RATES = {"SGD": 0.95, "Momentum": 0.1, "AdaGrad": 1.5, "Adam": 0.3}


def loss(x, y):
    return x * x / 20 + y * y


def path(name, start, steps):
    """Plain floats, which is the fastest way to do it by hand."""
    columns = []
    for w, curvature in zip(start, (0.1, 2), strict=True):
        lr, m, v, column = RATES[name], 0.0, 0.0, [w]
        for t in range(1, steps + 1):
            g = curvature * w
            if name == "SGD":
                w -= lr * g
            elif name == "Momentum":
                m = 0.9 * m - lr * g
                w += m
            elif name == "AdaGrad":
                v += g * g
                w -= lr * g / (v**0.5 + 1e-7)
            else:
                m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
                w -= lr * (1 - 0.999**t) ** 0.5 / (1 - 0.9**t) * m / (v**0.5 + 1e-7)
            column.append(w)
        columns.append(column)
    return np.array(columns)


def draw_contours(axes):
    x, y = np.meshgrid(np.linspace(-10, 10, 300), np.linspace(-5, 5, 150))
    levels = 30 * np.linspace(0, 1, 17) ** 2
    axes.figure.colorbar(axes.contourf(x, y, loss(x, y), levels, cmap="Blues"), shrink=0.6)
    axes.contour(x, y, loss(x, y), levels, colors="grey", linewidths=0.5)
    axes.set(aspect="equal", xlabel="x", ylabel="y", xlim=(-10, 10), ylim=(-5, 5))


def add_lines(axes, marker=""):
    lines = {
        name: axes.plot([], [], marker=marker, ms=4, label=f"{name}, lr {lr}")[0]
        for name, lr in RATES.items()
    }
    axes.legend(ncols=4, loc="upper center")
    return lines


def dragging(size):
    """A function that moves the start and redraws the paths and the loss curves."""
    figure, (above, below) = plt.subplots(2, figsize=np.divide(size, 100), height_ratios=(7, 2))
    draw_contours(above)
    lines, curves = add_lines(above), {name: below.semilogy([1], [1])[0] for name in RATES}
    below.set(xlim=(0, 1000), ylim=(1e-15, 10))

    def move(start):
        for name in RATES:
            points = path(name, start, 1000)
            lines[name].set_data(*points)
            curves[name].set_data(np.arange(1001), loss(*points))
        figure.canvas.draw()

    return move


def save(file):
    figure, axes = plt.subplots(figsize=(12.8, 7.2), dpi=100)
    draw_contours(axes)
    if file.endswith(".png"):
        figure.savefig(file)
        return
    import imageio_ffmpeg
    from matplotlib.animation import FuncAnimation

    matplotlib.rcParams["animation.ffmpeg_path"] = imageio_ffmpeg.get_ffmpeg_exe()
    lines, paths = add_lines(axes, "o"), {name: path(name, (-7, 2), 30) for name in RATES}

    def show(frame):
        step = min(frame // 4, 30)
        axes.set_title(f"step {step} / 30")
        for name, line in lines.items():
            line.set_data(*paths[name][:, : step + 1])

    writer = "pillow" if file.endswith(".gif") else "ffmpeg"
    FuncAnimation(figure, show, 150).save(file, writer=writer, fps=30)


if __name__ == "__main__":
    save(sys.argv[1])
