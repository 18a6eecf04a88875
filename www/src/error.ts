interface Details {
  kind: "input" | "gpu" | "cancelled" | "internal";
  message: string;
  path?: string;
  text?: string;
  span?: { start: number; end: number } | null;
}

export class TalwegError extends Error {
  override readonly name = "TalwegError";
  readonly kind: Details["kind"];
  /** The message without the path before it. */
  readonly reason: string;
  /** The key at fault, such as `runs.0.lr`, or nothing. */
  readonly path: string;
  /** The formula or rule at fault, and the code points in it. */
  readonly text: string;
  readonly span: { start: number; end: number } | undefined;

  constructor({ kind, message, path = "", text = "", span }: Details) {
    super(path ? `${path}: ${message}` : message);
    this.kind = kind;
    this.reason = message;
    this.path = path;
    this.text = text;
    this.span = span ?? undefined;
  }

  /** Wasm throws its errors as JSON text; anything else is a fault of ours or of the page. */
  static from(thrown: unknown): TalwegError {
    if (thrown instanceof TalwegError) return thrown;
    if (typeof thrown === "string" && thrown.startsWith("{")) return new TalwegError(JSON.parse(thrown));
    return new TalwegError({ kind: "internal", message: thrown instanceof Error ? thrown.message : String(thrown) });
  }
}

export function inputError(message: string, path = ""): TalwegError {
  return new TalwegError({ kind: "input", message, path });
}

/** Calls into wasm. */
export function guarded<T>(call: () => T): T {
  try {
    return call();
  } catch (thrown) {
    throw TalwegError.from(thrown);
  }
}

/** JSON for wasm. `JSON.stringify` alone would turn NaN into `null`, and so silently into a default. */
export function toJson(value: unknown): string {
  return JSON.stringify(value ?? null, (key, item: unknown) => {
    if (typeof item === "number" && !Number.isFinite(item))
      throw inputError(`Expected a finite number, not ${item}.`, key);
    return ArrayBuffer.isView(item) ? Array.from(item as Float64Array) : item;
  });
}
