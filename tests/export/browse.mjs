// Plays each scene of the exported demo in headless Chromium, prints its console, and saves a picture of each.
//
//   node browse.mjs EXPORT_FOLDER PICTURE_FOLDER CHROMIUM
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, extname, join } from "node:path";
import { chromium } from "playwright-core";

const SCENES = ["crowd", "survivors", "battle", "towers"];
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };
const FRAMES = 40;
const [folder, pictures, executablePath] = process.argv.slice(2);

const server = createServer(async (request, response) => {
  const file = await readFile(join(folder, basename(request.url))).catch(() => null);
  response.writeHead(file ? 200 : 404, { "Content-Type": TYPES[extname(request.url)] ?? "application/octet-stream" });
  response.end(file);
});
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));

const browser = await chromium.launch({ executablePath, args: ["--disable-quic", "--enable-unsafe-swiftshader"] });
const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
page.setDefaultTimeout(300_000);
page.on("console", (message) => console.log(message.text()));
page.on("pageerror", (error) => console.log(`ERROR: ${error.stack}`));
await page.goto(`http://127.0.0.1:${server.address().port}/game.html`);
await page.locator("#status").waitFor({ state: "detached" });

const frame = () => page.evaluate(() => new Promise(requestAnimationFrame));
for (const [index, scene] of SCENES.entries()) {
  await page.locator("#canvas").press(`Digit${index + 1}`);
  for (let count = 0; count < FRAMES; count++) await frame();
  const first = await page.screenshot();
  for (let count = 0; count < FRAMES; count++) await frame();
  const second = await page.screenshot({ path: join(pictures, `web-${scene}.png`) });
  console.log(first.equals(second) ? `ERROR: ${scene} stands still` : `Played ${scene}.`);
}
await browser.close();
server.close();
