/** Spreads the painting of many figures over frames, so that a drag is answered in each. */

/** The milliseconds of a frame after which no further figure is begun. */
const BUDGET = 8;

const waiting = new Set<() => void>();
/** The time of the latest frame in which something was painted, and the milliseconds spent on that. */
let frame: unknown;
let spent = 0;
let isScheduled = false;

function perform(job: () => void): void {
  const began = performance.now();
  waiting.delete(job);
  job();
  spent += performance.now() - began;
}

function hasTime(): boolean {
  if (frame !== document.timeline.currentTime) spent = 0;
  frame = document.timeline.currentTime;
  return spent < BUDGET;
}

function schedule(): void {
  if (isScheduled || waiting.size === 0) return;
  isScheduled = true;
  requestAnimationFrame(() => {
    isScheduled = false;
    for (const job of waiting) if (hasTime()) perform(job);
    schedule();
  });
}

/** Does `job` now if it is urgent or the frame has time, and otherwise in its turn. A job that waits is done once. */
export function paint(job: () => void, isUrgent: boolean): void {
  if ((hasTime() && waiting.size === 0) || isUrgent) perform(job);
  else waiting.add(job);
  schedule();
}
