// Seeded random numbers, so that a link always shows the same picture.

/** Scramble 32 bits with MurmurHash3's finalizer. @param {number} bits */
function scramble(bits) {
  const once = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 0;
}

/** A stream of uniform numbers, strictly between 0 and 1. @param {number} seed */
export function uniforms(seed) {
  let counter = scramble(seed) | 0;
  return () => {
    counter = (counter + 0x9e3779b9) | 0;
    return (scramble(counter) + 0.5) / 2 ** 32;
  };
}

/**
 * The category in whose stretch of the weights a position falls.
 * @param {number[]} weights
 * @param {number} position From 0 to the sum of the weights.
 */
export function pick(weights, position) {
  let k = 0;
  for (let end = weights[0]; position >= end && k < weights.length - 1;) {
    end += weights[++k];
  }
  return k;
}

/**
 * How often each category comes up in so many independent draws.
 * @param {number[]} chances
 * @param {number} size
 * @param {number} seed
 */
export function tally(chances, size, seed) {
  const uniform = uniforms(seed);
  const counts = chances.map(() => 0);
  for (let draw = 0; draw < size; draw++) counts[pick(chances, uniform())]++;
  return counts;
}

/**
 * The log of a Gamma(a) draw, as ln Gamma(a + 1) + ln(U) / a, which can't underflow.
 * Gamma(a + 1) is drawn by Marsaglia and Tsang's method.
 * @param {number} a
 * @param {() => number} uniform
 */
function logGammaDraw(a, uniform) {
  const shrink = Math.log(uniform()) / a;
  const d = a + 2 / 3;
  for (;;) {
    const z = Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
    const root = 1 + z / Math.sqrt(9 * d);
    const v = root * root * root;
    if (v > 0 && Math.log(uniform()) < (z * z) / 2 + d * (1 - v + Math.log(v))) {
      return Math.log(d * v) + shrink;
    }
  }
}

/**
 * Draws from Dir(alpha). Each coordinate of each draw has a stream of its own, so
 * the dots glide as alpha changes, and don't flicker.
 * @param {number[]} alpha
 * @param {number} size
 */
export function sample(alpha, size) {
  return Array.from({ length: size }, (_, row) => {
    const theta = alpha.map((a, k) => logGammaDraw(a, uniforms(row * 4 + k)));
    const top = Math.max(...theta);
    let total = 0;
    for (let k = 0; k < theta.length; k++) {
      theta[k] = Math.exp(theta[k] - top);
      total += theta[k];
    }
    for (let k = 0; k < theta.length; k++) theta[k] /= total;
    return theta;
  });
}
