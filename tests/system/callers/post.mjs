// Posts a file, and prints the response's body and status.
import { readFile } from "node:fs/promises";

const [url, file] = process.argv.slice(2);
const response = await fetch(url, { method: "POST", body: await readFile(file) });
process.stdout.write(`${await response.text()}\n${response.status}`);
