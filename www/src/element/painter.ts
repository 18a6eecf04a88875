/** Spreads the painting of many figures over frames, so that a drag is answered in each. */

/** The milliseconds of a frame after which no further figure is begun. */
const BUDGET = 4;

const waiting = new Set<() => void>();
let spent = 0;
let isScheduled = false;

function perform(job: () => void): void {
  const began = performance.now();
  waiting.delete(job);
  job();
  spent += performance.now() - began;
}

function schedule(): void {
  if (isScheduled) return;
  isScheduled = true;
  requestAnimationFrame(() => {
    isScheduled = false;
    spent = 0;
    for (const job of waiting) if (spent < BUDGET) perform(job);
    if (spent > 0 || waiting.size > 0) schedule();
  });
}

/** Does `job` now if it is urgent or the frame has time, and otherwise in its turn. A job that waits is done once. */
export function paint(job: () => void, isUrgent: boolean): void {
  if (isUrgent || (waiting.size === 0 && spent < BUDGET)) perform(job);
  else waiting.add(job);
  schedule();
}
