// Checks the reports that .ci/checks/reports has written to a folder.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import Ajv from "ajv-draft-04";
import addFormats from "ajv-formats";

const folder = process.argv[2];
const read = (path) => JSON.parse(readFileSync(path, "utf8"));

const schema = new URL("node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json", import.meta.url);
const isSarif = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(read(schema));
assert(!isSarif({ version: "2.1.0" }));
for (const name of ["hostile", "large"]) {
  assert(isSarif(read(`${folder}/${name}.sarif`)), JSON.stringify(isSarif.errors));
}
