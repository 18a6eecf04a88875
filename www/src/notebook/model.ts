/** The part of anywidget's interface that the widget uses, with the traits and messages of src/python/talweg/lab.py. */

import type { Spec } from "../types.js";

interface Traits {
  spec: Spec;
  controls: string;
  figures: string;
  autoplay: boolean | null;
  loop: boolean;
  theme: "light" | "dark" | null;
  bare: boolean;
  /** Differs between kernels, and after a restart. */
  _kernel: string;
  _picture_class: string;
}

type ToKernel =
  | { kind: "read"; name: string }
  | { kind: "picture"; caption: string }
  | { kind: "spec"; index: number; count: number; text: string };

export interface Model {
  get<K extends keyof Traits>(name: K): Traits[K];
  set(name: "spec", spec: Spec): void;
  save_changes(): void;
  send(message: ToKernel, callbacks?: undefined, buffers?: ArrayBuffer[]): void;
  on(event: `change:${keyof Traits}`, listener: () => void): void;
  /** A file comes without a buffer if the kernel has none of that name. */
  on(event: "msg:custom", listener: (message: { name: string }, buffers: DataView<ArrayBuffer>[]) => void): void;
}
