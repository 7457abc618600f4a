"""Times all of the viewer's script for each animation frame, with thousands of actors in view.

`make bench-viewer` runs it. Chromium's own trace gives the times, so they include the handling of
the server's messages, timers, promises, and garbage collection within any of those.
"""

import argparse
import bisect
import json
import statistics

from playwright.sync_api import sync_playwright

from tools import need
from wire import Wire, serving

SCENARIOS = ["skirmish", "field-battle", "realm"]
SCRIPT = {"FunctionCall", "RunMicrotasks", "FireAnimationFrame", "TimerFire", "EventDispatch"}
CATEGORIES = ["devtools.timeline", "v8.execute"]
WARM_UP_MS = 4000
# The map is drawn in every frame, as it is during a drag.
PAN = "void setInterval(() => (viewer.scene.wake(), (viewer.camera.x += 0.01)), 100)"
IN_VIEW = "viewer.client.mirror.actors.size"


def script_per_frame(events, start="ts", length="dur"):
    """The milliseconds of script from the start of each animation frame to that of the next."""
    drawn = [event for event in events if event["name"] == "FireAnimationFrame" and start in event]
    thread = drawn[0]["pid"], drawn[0]["tid"]
    frames = sorted(event[start] for event in drawn)
    spans = sorted(
        (event[start], event[start] + event.get(length, 0))
        for event in events
        if event["name"] in SCRIPT and (event["pid"], event["tid"]) == thread and start in event
    )
    totals, counted_to = [0.0] * len(frames), frames[0]
    for begins, ends in spans:
        # Spans nest, and the time of an inner one must not be counted twice.
        if ends > counted_to:
            begins = max(begins, counted_to)
            totals[bisect.bisect_right(frames, begins) - 1] += (ends - begins) / 1000
            counted_to = ends
    return totals[:-1]


def measure(browser, scenario, seconds, zoom, pans):
    with serving(scenario, "--npcs=5000", "--paused") as server:
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.goto(f"http://127.0.0.1:{server.ports['http_port']}/")
        # The page asks for fewer frames once it has seen how many actors there are.
        page.wait_for_function("() => globalThis.viewer?.interest.crowded", timeout=60_000)
        page.evaluate("zoom => zoom === 1 || viewer.camera.zoom(zoom)", zoom)
        page.wait_for_timeout(WARM_UP_MS / 4)
        if pans:
            page.evaluate(PAN)
        Wire(server).ask(op="resume")
        page.wait_for_timeout(WARM_UP_MS)
        browser.start_tracing(page=page, categories=CATEGORIES)
        page.wait_for_timeout(1000 * seconds)
        events = json.loads(browser.stop_tracing())["traceEvents"]
        actors = page.evaluate(IN_VIEW)
        page.close()
    return actors, script_per_frame(events), script_per_frame(events, "tts", "tdur")


def summary(times):
    return f"{statistics.median(times):.1f} | {statistics.quantiles(times, n=20)[-1]:.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", help=f"Any of {', '.join(SCENARIOS)}.")
    parser.add_argument("--seconds", type=float, default=10, help="How long to time each.")
    parser.add_argument("--zoom", type=float, default=1, help="1 shows the whole map.")
    parser.add_argument("--pan", action="store_true", help="Keep the camera moving.")
    options = parser.parse_args()
    if unknown := set(options.scenarios) - set(SCENARIOS):
        parser.error(f"no benchmark for {', '.join(unknown)}: choose from {', '.join(SCENARIOS)}")
    print("Milliseconds of script a frame. CPU time leaves out the waits of a busy machine.\n")
    print("| scenario | actors | frames | median | p95 | CPU median | CPU p95 |")
    print("|---|---|---|---|---|---|---|")
    with sync_playwright() as playwright:
        path = need("chromium", "chromium-browser", "google-chrome")
        browser = playwright.chromium.launch(executable_path=path)
        for scenario in options.scenarios or SCENARIOS:
            actors, wall, cpu = measure(
                browser, scenario, options.seconds, options.zoom, options.pan
            )
            row = scenario, actors, len(wall), summary(wall), summary(cpu)
            print("|", " | ".join(map(str, row)), "|", flush=True)


if __name__ == "__main__":
    main()
