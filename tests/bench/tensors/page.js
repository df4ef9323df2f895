// In the page: each runtime on one thread, with its inputs already inside it where it can keep them.

import * as jax from "@jax-js/jax";
import { setWasmPaths } from "@tensorflow/tfjs-backend-wasm";
import * as tf from "@tensorflow/tfjs-core";
import * as ort from "onnxruntime-web/wasm";
import { race, timed } from "../measure.js";
import { toOnnx } from "./onnx.js";
import { toStableHlo } from "./stablehlo.js";
import { WORKLOADS, channelsFirst, inputsOf, size, walk } from "./workloads.js";

const PACKAGES = "/tests/bench/node_modules";

/** Each prepares a workload, and returns a function that runs it and gives its result in a fresh array. */
const PEERS = {
  async onnxruntime(result, data) {
    const session = await ort.InferenceSession.create(toOnnx(result));
    const moved = inputsOf(result).map((input, at) => channelsFirst(input, data[at]));
    const feeds = Object.fromEntries(moved.map((input, at) => [`x${at}`, new ort.Tensor(input.data, input.shape)]));
    return async () => Object.values(await session.run(feeds))[0].data;
  },

  tfjs(result, data) {
    const inputs = inputsOf(result).map(({ shape }, at) => tf.tensor(data[at], shape));
    const step = ({ op, value, axis, flipped, groups }, x, y) => {
      if (op === "constant") return tf.scalar(value);
      if (op === "matmul") return tf.matMul(x, y, false, flipped);
      if (op === "conv" && groups === 1) return tf.conv2d(x, y, 1, "same");
      if (op === "conv") return tf.depthwiseConv2d(x, tf.reshape(y, [3, 3, groups, 1]), 1, "same");
      return axis === undefined ? tf[op](x, y) : tf[op](x, axis, true);
    };
    return () => {
      // `tidy` searches what it returns for tensors, so the data is read outside it.
      const tensor = tf.tidy(() => walk(result, inputs, step));
      const read = tensor.dataSync();
      tensor.dispose();
      return read;
    };
  },

  "jax-js"(result, data) {
    const np = jax.numpy;
    const moved = inputsOf(result).map((input, at) => channelsFirst(input, data[at]));
    const inputs = moved.map((input) => np.array(input.data, { shape: input.shape }));
    const step = ({ op, value, axis, flipped, groups }, ...args) => {
      const operands = args.map((arg) => arg.ref ?? arg);
      const [x, y] = operands;
      if (op === "constant") return value;
      if (op === "conv") return jax.lax.convGeneralDilated(x, y, [1, 1], "SAME", { featureGroupCount: groups });
      if (flipped) return np.matmul(x, np.transpose(y, [0, 2, 1]));
      if (axis !== undefined) return np[op](x, axis, { keepdims: true });
      return np[{ sub: "subtract", mul: "multiply", div: "divide" }[op] ?? op](...operands);
    };
    const run = jax.jit((...args) => walk(result, args, step));
    return () => run(...inputs.map((input) => input.ref)).dataSync();
  },
};

function assertClose(what, actual, expected) {
  const tolerance = 1e-4 * expected.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const wrong = expected.findIndex((value, at) => !(Math.abs(actual[at] - value) <= tolerance));
  if (wrong >= 0) throw new Error(`${what} gives ${actual[wrong]} at ${wrong}, and irpad ${expected[wrong]}`);
}

async function start(engine) {
  Object.assign(ort.env.wasm, { numThreads: 1, wasmPaths: `${PACKAGES}/onnxruntime-web/dist/` });
  setWasmPaths(`${PACKAGES}/@tensorflow/tfjs-backend-wasm/dist/`);
  if (!(await tf.setBackend("wasm"))) throw new Error("tfjs could not start its wasm backend");
  await jax.init("wasm");
  jax.defaultDevice("wasm");

  return async function measure(name, rounds) {
    const result = WORKLOADS[name];
    const wave = (nth) => (_, at) => Math.sin(at * at * 1e-3 + at + nth);
    const data = inputsOf(result).map(({ shape }, nth) => Float32Array.from({ length: size(shape) }, wave(nth)));
    const model = engine.load(toStableHlo(result));
    data.forEach((input, position) => model.setInput(position, input));
    const own = (into) => () => (model.run(), model.read(0, into).data);
    const expected = own()();
    const works = { irpad: own(), "irpad, reused array": own(expected.slice()), "irpad, not read": () => model.run() };
    for (const [peer, prepare] of Object.entries(PEERS)) {
      works[peer] = await prepare(result, data);
      const laidOut = peer === "tfjs" ? expected : channelsFirst(result, expected).data;
      assertClose(`${name}: ${peer}`, await works[peer](), laidOut);
    }
    // Each turn ends in a pause, in which the browser collects what that contender left behind.
    const turn = (work) => () => timed(work, 25)().then((time) => new Promise((done) => setTimeout(done, 5, time)));
    const best = await race(Object.fromEntries(Object.entries(works).map(([who, work]) => [who, turn(work)])), rounds);
    model.free();
    return best;
  };
}

globalThis.startTensors = start;
