// Reads {welcome, frames} as JSON, and writes the frames as the JavaScript client expands them.
import { readFileSync } from "node:fs";
import { Unpacker } from "../../protocol/js/packed.mjs";

const { welcome, frames } = JSON.parse(readFileSync(0, "utf8"));
const unpacker = new Unpacker(welcome);
process.stdout.write(JSON.stringify(frames.map((frame) => unpacker.expand(frame))));
