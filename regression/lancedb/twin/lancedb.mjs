// The LanceDB that is installed in the working directory.
import { createRequire } from "node:module";
import { resolve } from "node:path";

const require = createRequire(resolve("package.json"));
export const lancedb = require("@lancedb/lancedb");
export const arrow = require("apache-arrow");
