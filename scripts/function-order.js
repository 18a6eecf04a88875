/** Orders a wasm module's functions so that like ones are neighbours. gzip finds only repeats within 32 kB. */

const CODE_SECTION = 10;
/** Functions are compared by their runs of so many bytes. */
const RUN = 5;
/** A run counts as seen for so many bytes, and less as it recedes. */
const WINDOW = 32_000;

function leb128(number) {
  return number < 128 ? [number] : [(number % 128) + 128, ...leb128(Math.floor(number / 128))];
}

const sized = (bytes) => [...leb128(bytes.length), ...bytes];

function bodiesOf(wasm) {
  let position = 8;
  const number = () => {
    let value = 0;
    for (let factor = 1; ; factor *= 128) {
      const byte = wasm[position++];
      value += (byte % 128) * factor;
      if (byte < 128) return value;
    }
  };
  const take = (length) => {
    position += length;
    return wasm.subarray(position - length, position);
  };
  while (wasm[position++] !== CODE_SECTION) take(number());
  number();
  return Array.from({ length: number() }, () => take(number()));
}

/** Each next function is the one with the largest share of runs that were seen lately. */
function order(bodies) {
  const ids = new Map();
  const runsOf = (body) => {
    const runs = new Set();
    for (let start = 0; start + RUN <= body.length; start++) {
      const run = body.readUIntLE(start, RUN);
      if (!ids.has(run)) ids.set(run, ids.size);
      runs.add(ids.get(run));
    }
    return Int32Array.from(runs);
  };
  const runs = bodies.map(runsOf);
  const users = new Int32Array(ids.size);
  for (const own of runs) for (const run of own) users[run]++;
  const shared = runs.map((own) => own.filter((run) => users[run] > 1));

  const lastSeen = new Float64Array(ids.size).fill(-WINDOW);
  const left = new Set(bodies.keys());
  const ordered = [];
  let written = 0;
  while (left.size > 0) {
    let best;
    let bestScore = -1;
    for (const index of left) {
      let score = 0;
      // A rare run says more than a common one.
      for (const run of shared[index])
        score += Math.max(0, 1 - (written - lastSeen[run]) / WINDOW) / Math.sqrt(users[run]);
      score /= shared[index].length + 5;
      if (score > bestScore) [best, bestScore] = [index, score];
    }
    left.delete(best);
    ordered.push(best);
    written += bodies[best].length;
    for (const run of shared[best]) lastSeen[run] = written;
  }
  return ordered;
}

/** The module, which has no names, with names that sort in that order. `--reorder-functions-by-name` then applies it. */
export function withOrderingNames(wasm) {
  const imports = WebAssembly.Module.imports(new WebAssembly.Module(wasm)).filter(
    ({ kind }) => kind === "function",
  ).length;
  const ordered = order(bodiesOf(wasm));
  const name = (rank) => sized([...Buffer.from(`f${String(rank).padStart(6, "0")}`)]);
  const entries = ordered.flatMap((_, index) => [...leb128(imports + index), ...name(ordered.indexOf(index))]);
  const section = [...sized([...Buffer.from("name")]), 1, ...sized([...leb128(ordered.length), ...entries])];
  return Buffer.concat([wasm, Buffer.from([0, ...sized(section)])]);
}
