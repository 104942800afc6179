// Runs the WebAssembly build of the checks: node wasm.mjs FILE.wasm
import { readFileSync } from "node:fs";

const output = [];
const host = { put_byte: (byte) => output.push(byte) };
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), { host });
try {
  instance.exports.start();
} finally {
  process.stdout.write(Buffer.from(output));
}
