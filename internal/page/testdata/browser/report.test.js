// Opens the pages that .ci/report has made in $PAGES, in the browser that $CHROMIUM names. $PAGES also holds mcdump.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { after, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

let browser;
before(async () => {
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-quic"] });
});
after(() => browser.close());

// open fails the test if the page asks for anything else, opens a dialog, or has an error.
async function open(t, name, options) {
  const page = await browser.newPage(options);
  const url = pathToFileURL(`${process.env.PAGES}/${name}.html`).href;
  const problems = [];
  page.on("request", (request) => request.url() !== url && problems.push(request.url()));
  page.on("console", (message) => problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("dialog", (dialog) => dialog.dismiss().then(() => problems.push("a dialog")));
  t.after(() => assert.deepEqual(problems, []));
  await page.goto(url);
  return page;
}

test("a table sorts by number and by name, both ways", async (t) => {
  const table = (await open(t, "session")).locator("#packets");
  const column = (n) => table.locator(`td:nth-child(${n})`);
  const counts = async () => (await column(5).allTextContents()).map((text) => Number(text.replaceAll(",", "")));
  const falling = (await counts()).sort((a, b) => b - a);
  assert.notDeepEqual(await counts(), falling);
  await table.getByRole("button", { name: "Packets" }).click();
  assert.deepEqual(await counts(), falling);
  await table.getByRole("button", { name: "Packets" }).press("Enter");
  assert.deepEqual(await counts(), falling.reverse());
  await table.locator("th").first().click();
  const names = await column(1).allTextContents();
  assert.deepEqual(names, [...names].sort((a, b) => a.localeCompare(b)));
});

test("a long table unfolds, and is whole without scripts", async (t) => {
  const table = (await open(t, "session")).locator("#packets");
  const all = await table.locator("tbody tr").count();
  assert.equal(await table.locator("tbody tr:visible").count(), 12);
  await table.getByRole("button", { name: `Show all ${all}` }).click();
  assert.equal(await table.locator("tbody tr:visible").count(), all);
  const plain = await open(t, "session", { javaScriptEnabled: false });
  assert.equal(await plain.locator("#packets tbody tr:visible").count(), all);
});

test("pointing at a chart gives the time and the value", async (t) => {
  const page = await open(t, "session");
  await page.locator(".plot").first().hover();
  assert.match(await page.locator(".now").textContent(), /^\d\d:\d\d/);
  assert.match(await page.locator(".key output").first().textContent(), /B\/s$/);
});

test("text from the wire stays text", async (t) => {
  const page = await open(t, "markup");
  assert.match(await page.locator("#endings").textContent(), /<\/script><img src=x onerror=alert\(1\)>/);
  assert.equal(await page.locator("#players td").first().textContent(), "<img src=x>");
  assert.equal(await page.locator("img").count(), 0);
});

test("a phone need not scroll sideways", async (t) => {
  for (const name of ["session", "markup"]) {
    const page = await open(t, name, { viewport: { width: 360, height: 740 }, isMobile: true });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, name);
  }
});

// writeSpan makes the page "span", of a capture between two times in milliseconds.
function writeSpan(from, to) {
  const records = [
    { time: new Date(from), name: "set_protocol", fields: { protocolVersion: 340, serverHost: "", serverPort: 1, nextState: 2 } },
    { time: new Date(to), name: "login_start", fields: { username: "Player" } },
  ];
  const input = records.map((record) => JSON.stringify(record)).join("\n");
  const options = { cwd: process.env.PAGES, stdio: "pipe" };
  execFileSync("./mcdump", ["encode", "-", "-w", "span.pcapng"], { ...options, input });
  execFileSync("./mcdump", ["report", "span.pcapng", "-w", "span.html"], options);
}

test("the labels of time stay on a narrow screen and apart, whenever a capture begins", async (t) => {
  const noon = Date.UTC(2026, 10, 20, 12);
  const [second, hour] = [1000, 3600_000];
  const page = await browser.newPage();
  t.after(() => page.close());
  // Each length has a form of label, and is nearly seven times a round step.
  for (const length of [340, 3.4 * second, 34 * second, 6.8 * hour, 80 * hour]) {
    for (const share of [0, 0.02, 0.05, 0.08, 0.11, 0.14]) {
      const end = noon + share * length;
      writeSpan(end - length, end);
      await page.goto(pathToFileURL(`${process.env.PAGES}/span.html`).href);
      for (const width of [320, 641]) {
        const where = `${length} ms, ending ${share} of that after noon, on ${width} px`;
        await page.setViewportSize({ width, height: 740 });
        const labels = await page.locator(".axis span:visible").evaluateAll((all) => all.map((label) => label.getBoundingClientRect()));
        assert.ok(labels.length > 0, where);
        assert.ok(labels.every((label, i) => i === 0 || labels[i - 1].right < label.left), `labels overlap: ${where}`);
        const plot = page.locator(".plot").first();
        await plot.hover({ position: { x: (await plot.boundingBox()).width - 1, y: 10 } });
        assert.ok(await page.locator(".now").isVisible(), where);
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width, where);
      }
    }
  }
});

test("the colours follow the system's", async (t) => {
  const red = (page, property) =>
    page.evaluate((name) => Number(getComputedStyle(document.body)[name].match(/\d+/)[0]), property);
  const dark = await open(t, "session", { colorScheme: "dark" });
  assert.ok((await red(dark, "backgroundColor")) < 40 && (await red(dark, "color")) > 200);
  const light = await open(t, "session", { colorScheme: "light" });
  assert.ok((await red(light, "backgroundColor")) > 200 && (await red(light, "color")) < 40);
});
