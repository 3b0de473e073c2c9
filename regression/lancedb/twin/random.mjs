// A seeded source of choices (SplitMix32).
export class Random {
  constructor(seed) {
    this.state = Math.imul(seed + 1, 0x85ebca6b);
  }

  /** From 0 to just under 1. */
  next() {
    let mixed = (this.state = (this.state + 0x9e3779b9) | 0);
    mixed = Math.imul(mixed ^ (mixed >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
  }

  /** Both ends included. */
  between(low, high) {
    return low + Math.floor(this.next() * (high - low + 1));
  }

  chance(probability) {
    return this.next() < probability;
  }

  pick(choices) {
    return choices[this.between(0, choices.length - 1)];
  }

  /** Up to so many different ones. */
  sample(choices, count) {
    const left = [...choices];
    return Array.from({ length: Math.min(count, left.length) }, () => left.splice(this.between(0, left.length - 1), 1)[0]);
  }

  list(length, make) {
    return Array.from({ length }, (_, place) => make(place));
  }
}
