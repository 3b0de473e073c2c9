// Every index type that LanceDB builds, with random settings, and questions that the indexes can answer.

// Later stemmers and lists of stop words differ from Lance 7's in several of these.
export const WORDS = `university universities universal organization organ organic emergency emerge intern international internal
  past paste added adding running runs generous general what your the been of café cafe Naïve ÉCOLE straße SO_REUSEADDR reuse
  x2 2024 wing flutter alpha beta e-mail l'été häuser haus chevaux cheval ${"long".repeat(12)}`.split(/\s+/);
export const LABELS = ["red", "green", "blue", "grey", "pink"];

const metric = (random) => ({ distanceType: random.pick(["l2", "l2", "cosine", "dot"]) });
const training = (random) => ({ ...metric(random), numPartitions: random.between(1, 4), maxIterations: 2 });
const graph = (random) => ({ m: random.pick([4, 20]), efConstruction: random.pick([20, 40]) });

function textSettings(random) {
  const flags = ["withPosition", "lowercase", "stem", "removeStopWords", "asciiFolding", "prefixOnly"].filter(() => random.chance(0.3));
  return {
    ...Object.fromEntries(flags.map((flag) => [flag, random.chance(0.5)])),
    baseTokenizer: random.pick(["simple", "simple", "simple", "simple", "whitespace", "raw", "ngram", "icu"]),
    language: random.pick(["English", "English", "English", "English", "French", "German"]),
    ...(random.chance(0.2) && { maxTokenLength: random.pick([8, 100]) }),
    ...(random.chance(0.1) && { customStopWords: random.sample(WORDS, 3) }),
    ...(random.chance(0.05) && { blockSize: 256 }),
  };
}

/** By type: the columns that it may be on, and its settings. */
const TYPES = {
  btree: [["id", "x", "k"], () => undefined],
  bitmap: [["x", "k"], () => undefined],
  labelList: [["tags"], () => undefined],
  fm: [["k"], () => undefined],
  fts: [["body"], textSettings],
  ivfFlat: [["v"], training],
  ivfPq: [["v"], (random) => ({ ...training(random), numSubVectors: random.pick([2, 4]), numBits: random.pick([4, 8, 8]) })],
  ivfRq: [["v"], (random) => ({ ...training(random), ...(random.chance(0.5) && { numBits: 1 }) })],
  hnswPq: [["v"], (random) => ({ ...training(random), ...graph(random), numSubVectors: 2 })],
  hnswSq: [["v"], (random) => ({ ...training(random), ...graph(random) })],
};

/** A column has at most one index, which is named after it. */
export function randomIndex(random, type = random.pick([...Object.keys(TYPES), "fts", "fts", "fts", "btree", "btree"])) {
  const [columns, settings] = TYPES[type];
  const column = random.pick(columns);
  return { name: `${column}_idx`, column, type, settings: settings(random) };
}

export const INDEX_TYPES = Object.keys(TYPES);

/** Each is a filter and the same test for the model. */
export function randomFilters(random, ids) {
  const [x, id, label] = [random.between(0, 9), random.pick(ids) ?? 0, random.pick(LABELS)];
  return [
    [`x = ${x}`, (row) => row.x === x],
    [`x > ${x}`, (row) => row.x !== null && row.x > x],
    [`id >= ${id}`, (row) => row.id >= id],
    [`k = '${label}'`, (row) => row.k === label],
    [`contains(k, 're')`, (row) => row.k?.includes("re")],
    [`array_has_any(tags, ['${label}'])`, (row) => row.tags?.includes(label)],
  ];
}

export function randomSearches(random, index) {
  const two = () => random.list(2, () => random.pick(WORDS)).join(" ");
  return [
    ...random.sample(WORDS, 6).map((text) => ({ text })),
    { text: two(), operator: "AND" },
    ...(index.settings.withPosition ? [{ phrase: two() }] : []),
  ];
}
