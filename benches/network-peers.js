/**
 * The networks of network_problem.py in jax-js. All their hidden layers make one matrix, and the gradient is written by hand,
 * which was the fastest of the layouts that we tried.
 */

import { defaultDevice, init, jit, numpy as np } from "@jax-js/jax";
import { networks } from "../www/src/site/cases/networks.ts";

const STEPS = 100;

function jax(device, backend, { inputs, targets, hidden, output, rates }) {
  const [count, rows, n] = [rates.length, targets.length, output.length];
  const gain = Math.sqrt(2 / n);
  const array = (values, shape) => np.array(Float32Array.from(values.flat(2))).reshape(shape);

  /** The hidden layers' signals, and the residuals. */
  function forward(w, v, xT, y) {
    const a = np.tanh(np.matmul(w, xT).mul(gain)).reshape([count, n, rows]);
    return [a.ref, a.mul(v).sum(1).div(n).sub(y)];
  }

  function step(w, v, x, xT, y, hiddenRates, outputRates) {
    const [a, residuals] = forward(w.ref, v.ref, xT, y);
    const delta = residuals.mul(2 / rows / n).reshape([count, 1, rows]);
    const outputGradient = a.ref.mul(delta.ref).sum(2).reshape([count, n, 1]);
    const below = delta.mul(v.ref).mul(np.subtract(1, a.ref.mul(a)));
    const hiddenGradient = np.matmul(below.reshape([count * n, rows]), x).reshape([count, n, n]);
    const change = hiddenGradient.mul(hiddenRates).mul(gain);
    return [w.sub(change.reshape([count * n, n])), v.sub(outputGradient.mul(outputRates))];
  }

  function loss(w, v, xT, y) {
    const [a, residuals] = forward(w, v, xT, y);
    a.dispose();
    return residuals.ref.mul(residuals).sum(1).div(rows);
  }

  async function prepare() {
    await init(device);
    const [jitStep, jitLoss] = [jit(step), jit(loss)];
    return async () => {
      defaultDevice(device);
      const columns = output.map((_, feature) => inputs.map((row) => row[feature]));
      const layerRates = [0, 1].map((layer) => rates.map((pair) => pair[layer]));
      const fixed = [array(inputs, [rows, n]), array(columns, [n, rows]), array(targets, [rows])];
      fixed.push(...layerRates.map((own) => array(own, [count, 1, 1])));
      let weights = [array(Array(count).fill(hidden), [count * n, n]), array(Array(count).fill(output), [count, n, 1])];
      for (let t = 1; t <= STEPS; t++) {
        weights = jitStep(...weights, ...fixed.map((part) => part.ref));
        // The arrays of all the steps that wait their turn would not fit in wasm's memory.
        if (t % 10 === 0) await weights[1].ref.data();
      }
      const losses = await jitLoss(...weights, fixed[1].ref, fixed[2].ref).data();
      for (const part of fixed) part.dispose();
      return losses;
    };
  }
  return { name: "jax-js", backend, prepare };
}

export const withPeers = (problem) => networks([jax("webgpu", "gpu", problem), jax("wasm", "cpu", problem)]);
