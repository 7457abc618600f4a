"""Draws cost against N. Takes the file to write, and JSON of `title`, `sizes` and `lines`."""

import json
import sys

import matplotlib
from matplotlib.figure import Figure

OURS, PEER, GRID = ("#1b7f5c", "#1f5fbf"), "#777777", "#e6e6e6"


def main() -> None:
    file, given = sys.argv[1], json.loads(sys.argv[2])
    # Text stays text, and the same figures give the same file.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "cost"})
    figure = Figure(figsize=(7.5, 3.8), layout="constrained")
    axes, colours = figure.subplots(), iter(OURS)
    for name, points in given["lines"].items():
        colour = next(colours) if name.startswith("Garrison") else PEER
        axes.plot(*zip(*points, strict=True), marker="o", markersize=4, color=colour, label=name)
    axes.set(xscale="log", xlabel="NPCs", ylabel="µs per NPC per tick")
    axes.set_ylim(0, 1.08 * axes.dataLim.ymax)
    axes.set_xticks(given["sizes"], [f"{size:,}" for size in given["sizes"]])
    axes.minorticks_off()
    axes.set_title(given["title"], loc="left")
    axes.grid(axis="y", color=GRID)
    axes.spines[["top", "right"]].set_visible(False)
    handles, names = axes.get_legend_handles_labels()
    figure.legend(handles[::-1], names[::-1], loc="outside right center", frameon=False)
    figure.savefig(file, dpi=150, metadata={"Date": None, "Creator": None})
    print(json.dumps({"file": file}))


if __name__ == "__main__":
    main()
