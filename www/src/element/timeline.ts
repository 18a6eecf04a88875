/** The clock that all of a lab's figures share. */

const LONGEST_SECONDS = 9;
const REST_BETWEEN_LOOPS = 2500;

export class Timeline {
  playing = false;
  loops = false;
  #last = 0;
  /** Infinity is the end, wherever a change of the budget puts that. */
  #time = Number.POSITIVE_INFINITY;
  #visible = false;
  #awaitsLength = true;
  #frame: number | undefined;
  readonly #changed: () => void;

  constructor(changed: () => void) {
    this.#changed = changed;
  }

  get last(): number {
    return this.#last;
  }

  set last(last: number) {
    this.#last = last;
    this.#awaitsLength = false;
    this.#animate();
  }

  /** In steps; between two of them while playing. */
  get time(): number {
    return Math.min(this.#time, this.#last);
  }

  /** The step that the reader has paused on, short of the end. */
  get pausedAt(): number | undefined {
    return this.playing || this.#time >= this.#last ? undefined : this.#time;
  }

  set visible(visible: boolean) {
    this.#visible = visible;
    this.#animate();
  }

  /** Begins again for a new experiment, whose length is not known yet: playing, or else still at `step`. */
  restart(step: number | undefined): void {
    this.playing = step === undefined;
    this.#time = step ?? 0;
    this.#awaitsLength = true;
    this.#animate();
  }

  play(): void {
    if (this.#time >= this.#last) this.#time = 0;
    this.playing = true;
    this.#animate();
    this.#changed();
  }

  pause(): void {
    if (this.playing) this.seek(Math.floor(this.#time));
  }

  seek(step: number): void {
    this.playing = false;
    this.#time =
      !this.#awaitsLength && step === this.#last ? Number.POSITIVE_INFINITY : Math.max(0, Math.round(step) || 0);
    this.#animate();
    this.#changed();
  }

  #animate(): void {
    if (this.#frame !== undefined) cancelAnimationFrame(this.#frame);
    this.#frame = undefined;
    if (!this.playing || !this.#visible || this.#awaitsLength || this.#last === 0) return;
    let before = performance.now();
    let rested = 0;
    const tick = (now: number): void => {
      const elapsed = Math.min(Math.max(now - before, 0), 100);
      before = now;
      this.#frame = requestAnimationFrame(tick);
      if (this.#time < this.#last) {
        // Most happens early, so the clock starts slowly and speeds up.
        const lead = Math.max(3, this.#last / 30);
        const growth = Math.log1p(this.#last / lead) / Math.min(LONGEST_SECONDS, 1 + this.#last / 5);
        this.#time += ((this.#time + lead) * growth * elapsed) / 1000;
        this.#changed();
      } else if (!this.loops) {
        this.seek(this.#last);
      } else {
        rested += elapsed;
        if (rested > REST_BETWEEN_LOOPS) [this.#time, rested] = [0, 0];
      }
    };
    this.#frame = requestAnimationFrame(tick);
  }
}
