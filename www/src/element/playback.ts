/** Where the timeline stands, and whether it plays, after a new experiment, an edit or a report. */

import type { FullReport, Prepared } from "../runtime/model.js";
import type { Patch } from "../types.js";
import type { Timeline } from "./timeline.js";

/** The key in which a lab takes the step to inspect, with −1 for none. */
const PAUSE = "pause";

function pauseOf(prepared: Prepared | undefined): number | undefined {
  return prepared?.controls.find(({ name }) => name === PAUSE)?.value as number | undefined;
}

export class Playback {
  readonly #element: HTMLElement;
  readonly #timeline: Timeline;

  constructor(element: HTMLElement, timeline: Timeline) {
    this.#element = element;
    this.#timeline = timeline;
  }

  #isStill({ lab }: Prepared): boolean {
    // A long run shows its way as it goes, so it ends at its result.
    const autoplay = this.#element.getAttribute("autoplay") ?? String(!lab.long || this.#element.hasAttribute("loop"));
    return autoplay === "false" || matchMedia("(prefers-reduced-motion: reduce)").matches;
  }

  rewind(prepared: Prepared): void {
    const pause = pauseOf(prepared) ?? -1;
    this.#timeline.loops = this.#element.hasAttribute("loop");
    this.#timeline.restart(pause >= 0 ? pause : this.#isStill(prepared) ? Number.POSITIVE_INFINITY : undefined);
  }

  /** An edit of `paths` has turned `before` into `after`. */
  followEdit(before: Prepared, after: Prepared, paths: string[]): void {
    const isView = (path: string): boolean =>
      before.controls.some((control) => control.path === path && control.prominence === "figure");
    if (paths.some((path) => ["lab", "preset", PAUSE].includes(path))) this.rewind(after);
    // Whole paths follow a change, so a race in progress skips to its end.
    else if ((this.#timeline.playing || after.lab.long) && !paths.every(isView))
      this.#timeline.seek(Number.POSITIVE_INFINITY);
  }

  followReport(before: FullReport | undefined, report: FullReport, prepared: Prepared): void {
    this.#timeline.last = report.timeline ?? 0;
    const continues = before?.spec.lab === report.spec.lab && before?.resume === undefined;
    if (report.resume !== undefined && continues && !this.#isStill(prepared)) {
      this.#timeline.seek(report.resume);
      this.#timeline.play();
    }
  }

  /** The patch that has the lab take apart the step that the timeline is paused on, unless it does so already. */
  pausePatch(prepared: Prepared | undefined): Patch | undefined {
    const pause = this.#timeline.pausedAt ?? -1;
    return (pauseOf(prepared) ?? pause) === pause ? undefined : { [PAUSE]: pause };
  }
}
