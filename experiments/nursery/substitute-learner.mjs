// The substitute for DreamerV3: a small deep Q-network that needs only Node. It has no world model.
// It is also the example of a learner: it answers each line of JSON on its input with one on its output.
// It uses only exact arithmetic, so its actions and weights are the same on every machine.
import { createInterface } from 'node:readline'

const IMAGE_SIZE = 64
/** The network sees the mean of each colour in blocks of this many pixels a side. */
const BLOCK = 8
const INPUTS = (IMAGE_SIZE / BLOCK) * (IMAGE_SIZE / BLOCK) * 3
const HIDDEN = 24
const ACTIONS = 5
/** Each unit's weights are followed by its bias. The hidden layer comes first. */
const OUTPUT_START = HIDDEN * (INPUTS + 1)
const WEIGHTS = OUTPUT_START + ACTIONS * (HIDDEN + 1)

const DISCOUNT = 0.8
const LEARNING_RATE = 0.002
const BATCH = 16
const WARM_UP_ACTIONS = 64
const ACTIONS_PER_UPDATE = 2
const UPDATES_PER_TARGET = 25
/** The chance of a random action falls from 1 over this many training actions, and is least in evaluation. */
const EXPLORING_ACTIONS = 1000
const LEAST_EXPLORATION = 0.05

/** @typedef {{ before: Float32Array, action: number, reward: number, after: Float32Array }} Transition */

let randomState = 1
let isLearning = false
let updates = 0
let weights = new Float32Array(WEIGHTS)
let targetWeights = weights
const meanSquares = new Float64Array(WEIGHTS)
/** @type {Transition[]} */
const replay = []
/** @type {{ before: Float32Array, action: number } | undefined} */
let pending

/** Marsaglia's xorshift32. @returns {number} from 0 to 1 */
function random() {
  randomState ^= randomState << 13
  randomState ^= randomState >>> 17
  randomState ^= randomState << 5
  return (randomState >>> 0) / 0x1_0000_0000
}

/** @param {Uint8Array} image @returns {Float32Array} block means, less their own mean */
function pool(image) {
  const blocks = new Float32Array(INPUTS)
  for (let y = 0, at = 0; y < IMAGE_SIZE; y++) {
    for (let x = 0; x < IMAGE_SIZE; x++) {
      const block = (Math.floor(y / BLOCK) * (IMAGE_SIZE / BLOCK) + Math.floor(x / BLOCK)) * 3
      for (let channel = 0; channel < 3; channel++) blocks[block + channel] += image[at++]
    }
  }
  const mean = blocks.reduce((total, value) => total + value) / INPUTS
  return blocks.map((value) => (value - mean) / (BLOCK * BLOCK * 255))
}

/** @param {Float32Array} network @param {number} start @param {Float32Array} inputs @returns {number} */
function unit(network, start, inputs) {
  let total = network[start + inputs.length]
  for (let index = 0; index < inputs.length; index++) total += network[start + index] * inputs[index]
  return total
}

/** @param {Float32Array} network @param {Float32Array} inputs @returns {{ hidden: Float32Array, values: number[] }} */
function forward(network, inputs) {
  const hidden = new Float32Array(HIDDEN).map((_, index) =>
    Math.max(0, unit(network, index * (INPUTS + 1), inputs)),
  )
  const values = Array.from({ length: ACTIONS }, (_, action) =>
    unit(network, OUTPUT_START + action * (HIDDEN + 1), hidden),
  )
  return { hidden, values }
}

/** @param {Float64Array} gradient @param {number} start @param {Float32Array} inputs @param {number} error @returns {void} */
function addGradient(gradient, start, inputs, error) {
  for (let index = 0; index < inputs.length; index++) gradient[start + index] += error * inputs[index]
  gradient[start + inputs.length] += error
}

/** One step of RMSProp on the squared temporal-difference error of a replayed batch. @returns {void} */
function update() {
  if (updates++ % UPDATES_PER_TARGET === 0) targetWeights = weights.slice()
  const gradient = new Float64Array(WEIGHTS)
  for (let sample = 0; sample < BATCH; sample++) {
    const { before, action, reward, after } = replay[Math.floor(random() * replay.length)]
    const target = (1 - DISCOUNT) * reward + DISCOUNT * Math.max(...forward(targetWeights, after).values)
    const { hidden, values } = forward(weights, before)
    const error = (values[action] - target) / BATCH
    const output = OUTPUT_START + action * (HIDDEN + 1)
    addGradient(gradient, output, hidden, error)
    for (let index = 0; index < HIDDEN; index++) {
      if (hidden[index] > 0)
        addGradient(gradient, index * (INPUTS + 1), before, error * weights[output + index])
    }
  }
  const memory = Math.min(0.99, 1 - 1 / updates)
  for (let index = 0; index < WEIGHTS; index++) {
    meanSquares[index] = memory * meanSquares[index] + (1 - memory) * gradient[index] * gradient[index]
    weights[index] -= (LEARNING_RATE * gradient[index]) / (Math.sqrt(meanSquares[index]) + 1e-4)
  }
}

const answers = {
  /** @param {{ seed: number, learning: boolean, weights: string | null }} request @returns {{ name: string }} */
  start(request) {
    randomState = request.seed || 1
    isLearning = request.learning
    weights =
      request.weights === null
        ? weights.map(() => (random() - 0.5) * 0.2)
        : new Float32Array(Uint8Array.fromBase64(request.weights).buffer)
    return { name: 'substitute: a small deep Q-network, not DreamerV3' }
  },

  /** @param {{ image: string, reward: number, first: boolean }} request @returns {{ action: number }} */
  step({ image, reward, first }) {
    const inputs = pool(Uint8Array.fromBase64(image))
    if (isLearning && pending && !first) {
      replay.push({ ...pending, reward, after: inputs })
      if (replay.length >= WARM_UP_ACTIONS && replay.length % ACTIONS_PER_UPDATE === 0) update()
    }
    const exploration = Math.max(LEAST_EXPLORATION, isLearning ? 1 - replay.length / EXPLORING_ACTIONS : 0)
    const { values } = forward(weights, inputs)
    const action =
      random() < exploration ? Math.floor(random() * ACTIONS) : values.indexOf(Math.max(...values))
    pending = { before: inputs, action }
    return { action }
  },

  /** @returns {{ weights: string, updates: number }} */
  save: () => ({ weights: new Uint8Array(weights.buffer).toBase64(), updates }),
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line)
  console.log(JSON.stringify(answers[request.type](request)))
}
