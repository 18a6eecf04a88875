/** The sweep in jax-js and TensorFlow.js. Both get the gradient by hand, which is faster than their autodiff. */

import { defaultDevice, init, jit, numpy as np } from "@jax-js/jax";
import { setWasmPaths } from "@tensorflow/tfjs-backend-wasm";
import "@tensorflow/tfjs-backend-webgpu";
import * as tf from "@tensorflow/tfjs-core";
import { coordinate, RATE, ROSENBROCK, SIDE, STEPS, sweeps } from "../www/src/site/cases/sweeps.ts";

const starts = [(cell) => cell % SIDE, (cell) => Math.floor(cell / SIDE)].map((index) =>
  Float32Array.from({ length: SIDE * SIDE }, (_, cell) => coordinate(index(cell))),
);
const corrections = (t) => [RATE / (1 - 0.9 ** (t + 1)), 1 / (1 - 0.999 ** (t + 1))];

/** The loss and the two slopes, in a library's operations. `use` lends an array to one of them. */
function slopes(loss, { add, sub, mul, sin, cos, exp, use }, x, y) {
  if (loss === ROSENBROCK) {
    const r = () => sub(use(y), mul(use(x), use(x)));
    const gap = () => sub(use(x), 1);
    return {
      value: () => add(mul(gap(), gap()), mul(mul(r(), r()), 100)),
      gradient(shared = r()) {
        const gx = sub(mul(gap(), 2), mul(mul(use(x), use(shared)), 400));
        return [gx, mul(shared, 200)];
      },
    };
  }
  const bell = () => exp(mul(mul(use(y), use(y)), -1));
  return {
    value: () => add(mul(sin(mul(use(x), 3)), bell()), mul(add(mul(use(x), use(x)), mul(use(y), use(y))), 0.25)),
    gradient(e = bell(), angle = mul(use(x), 3)) {
      const gx = add(mul(mul(cos(use(angle)), use(e)), 3), mul(use(x), 0.5));
      return [gx, mul(use(y), add(mul(mul(sin(angle), e), -2), 0.5))];
    },
  };
}

/** The next x, y and their four averages. It uses up `state`, `rate` and `unbias`, where a library counts references. */
function adam(loss, ops, [x, y, ...averages], rate, unbias) {
  const { add, sub, mul, div, sqrt, use } = ops;
  const gradient = slopes(loss, ops, x, y).gradient();
  const next = [x, y].map((point, axis) => {
    const g = gradient[axis];
    const m = add(mul(averages[axis], 0.9), mul(use(g), 0.1));
    const v = add(mul(averages[2 + axis], 0.999), mul(mul(use(g), g), 0.001));
    const [r, u] = axis === 0 ? [use(rate), use(unbias)] : [rate, unbias];
    return [sub(point, div(mul(use(m), r), add(sqrt(mul(use(v), u)), 1e-8))), m, v];
  });
  return [0, 1, 2].flatMap((part) => next.map((parts) => parts[part]));
}

const JAX = { ...np, sub: np.subtract, mul: np.multiply, div: np.divide, use: (array) => array.ref ?? array };

/** `fused` steps are traced into one jitted function. */
function jax(device, backend, fused) {
  return {
    name: `jax-js, ${fused} ${fused === 1 ? "step" : "steps"} to a jit`,
    backend,
    async prepare(loss) {
      await init(device);
      const steps = jit((state, factors) =>
        factors.reduce((state, [rate, unbias]) => adam(loss, JAX, state, rate, unbias), state),
      );
      const final = jit(([x, y, ...rest]) => {
        const value = slopes(loss, JAX, x, y).value();
        for (const array of [x, y, ...rest]) array.dispose();
        return value;
      });
      return async () => {
        defaultDevice(device);
        let state = [...starts.map((start) => np.array(start)), ...[0, 1, 2, 3].map(() => np.zeros([SIDE * SIDE]))];
        for (let t = 0; t < STEPS; t += fused) {
          state = steps(
            state,
            Array.from({ length: fused }, (_, offset) => corrections(t + offset)),
          );
        }
        return final(state).data();
      };
    },
  };
}

function tensorflow(name, backend) {
  const ops = { ...tf, use: (tensor) => tensor };
  return {
    name: "TensorFlow.js",
    backend,
    prepare: async (loss) => async () => {
      if (!(await tf.setBackend(name))) throw new Error(`TensorFlow.js has no ${name} backend here.`);
      let state = [...starts.map((start) => tf.tensor1d(start)), ...[0, 1, 2, 3].map(() => tf.zeros([SIDE * SIDE]))];
      for (let t = 0; t < STEPS; t++) {
        const before = state;
        state = tf.tidy(() => adam(loss, ops, before, ...corrections(t)));
        tf.dispose(before);
      }
      const value = tf.tidy(() => slopes(loss, ops, state[0], state[1]).value());
      const found = await value.data();
      tf.dispose([value, state]);
      return found;
    },
  };
}

tf.enableProdMode();
setWasmPaths("/benches/node_modules/@tensorflow/tfjs-backend-wasm/dist/");
export const withPeers = () =>
  sweeps([
    ...[1, 5].flatMap((fused) => [jax("webgpu", "gpu", fused), jax("wasm", "cpu", fused)]),
    tensorflow("webgpu", "gpu"),
    tensorflow("wasm", "cpu"),
  ]);
