// Connects the controls of player.html to a Player.
import { ranksIn } from "./filter.js";
import { Player, part } from "./player.js";
import { Run } from "./run.js";
import { deckOf, slideSteps } from "./slides.js";
import { element } from "./words.js";

const MOST_TAGS_OFFERED = 500;

function stepByHand(player, move) {
  player.playing = false;
  move();
}

function zoomBy(player, factor, at) {
  player.camera.zoomBy(factor, at);
  player.redraw();
}

function saveSlides(player) {
  const { run, filter } = player;
  const steps = slideSteps(run, filter, player.step);
  const deck = deckOf(run, steps, filter, part("shape").value, player.source);
  const href = URL.createObjectURL(new Blob([deck], { type: "text/html" }));
  element("a", { href, download: "slides.html" }).click();
  part("note").textContent =
    `slides.html has steps ${steps[0]} to ${steps.at(-1)}. Print it to get a PDF.`;
}

/** Each has a button of that name, and keys. */
function commandsFor(player) {
  const whole = () => {
    return document.fullscreenElement ? document.exitFullscreen() : part("all").requestFullscreen();
  };
  return [
    ["play", [" ", "k"], () => player.play(!player.playing)],
    ["next", ["ArrowRight", "PageDown"], () => stepByHand(player, () => player.move(1))],
    ["back", ["ArrowLeft", "PageUp"], () => stepByHand(player, () => player.move(-1))],
    ["first", ["Home"], () => stepByHand(player, () => player.goTo(0))],
    ["last", ["End"], () => player.goTo(player.run.end)],
    ["in", ["+", "="], () => zoomBy(player, 1.5)],
    ["out", ["-"], () => zoomBy(player, 1 / 1.5)],
    ["fit", ["0"], () => player.fit()],
    ["whole", ["f"], whole],
    ["slides", [], () => saveSlides(player)],
  ];
}

function connectCommands(player) {
  const commands = commandsFor(player);
  for (const [name, , act] of commands) part(name).addEventListener("click", act);
  addEventListener("keydown", (event) => {
    const { top, bottom } = part("stage").getBoundingClientRect();
    const isInView = bottom > 0 && top < innerHeight;
    const isRemote = event.key.startsWith("Page");
    const isOwn = !isRemote && event.target.matches("select, input[type=text]");
    const presses = event.key === " " && event.target.matches("button:focus-visible");
    const command = commands.find(([, keys]) => keys.includes(event.key));
    if (!command || !isInView || isOwn || presses) return;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    command[2]();
  });
  part("slider").max = player.run.end;
  part("slider").addEventListener("input", ({ target }) => {
    stepByHand(player, () => player.goTo(+target.value));
  });
  part("speed").addEventListener("change", ({ target }) => {
    player.speed = +target.value;
  });
  // After a click, the space bar should play, and not press the same button again.
  part("all").addEventListener("click", ({ target, detail }) => {
    if (detail > 0) target.closest("button")?.blur();
  });
}

function connectFilters(player) {
  const { run, filter } = player;
  const lines = [...run.lines.values()].sort((a, b) => a.file - b.file || a.number - b.number);
  const tags = run.tags.slice(0, MOST_TAGS_OFFERED);
  part("tags").append(...tags.map((value) => element("option", { value })));
  part("line").append(...lines.map((line, value) => element("option", { value }, line.name)));
  const apply = () => {
    const ranks = ranksIn(part("ranks").value, run.ranks.length);
    const tag = part("tag").value.trim();
    const isWrong = typeof ranks === "string";
    const isUnknown = tag !== "" && !run.tags.includes(+tag);
    part("note").textContent = isWrong ? ranks : isUnknown ? `No message has the tag ${tag}.` : "";
    filter.ranks = isWrong ? null : ranks;
    filter.tag = tag === "" || isUnknown ? null : +tag;
    filter.line = lines[part("line").value] ?? null;
    player.goTo(player.step);
  };
  for (const name of ["ranks", "tag", "line"]) part(name).addEventListener("input", apply);
}

function connectStage(player) {
  const stage = part("stage");
  const where = (event) => ({ x: event.offsetX, y: event.offsetY });
  let dragged = 0;
  stage.addEventListener("pointerdown", () => {
    dragged = 0;
  });
  stage.addEventListener("pointermove", (event) => {
    if (!event.buttons) return;
    dragged += Math.hypot(event.movementX, event.movementY);
    player.camera.moveBy(event.movementX, event.movementY);
    player.redraw();
  });
  stage.addEventListener("click", (event) => {
    if (dragged > 5) return;
    const item = player.stage.itemAt(where(event));
    if (item) player.choose(item);
    else player.goTo(player.step);
  });
  stage.addEventListener("dblclick", (event) => zoomBy(player, 2, where(event)));
  // A plain turn of the wheel scrolls the page, until the picture has been zoomed.
  stage.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && player.camera.zoom === 1 && !document.fullscreenElement) return;
    event.preventDefault();
    zoomBy(player, event.deltaY < 0 ? 1.2 : 1 / 1.2, where(event));
  });
  part("shape").addEventListener("change", () => player.fit());
  new ResizeObserver(() => player.fit()).observe(stage);
}

/** `#step=N`. The finding or the marked message of that step is then chosen. */
function followLink(player) {
  const [, number] = location.hash.match(/^#step=(\d+)$/) ?? [];
  const { run } = player;
  const step = Math.min(run.end, +(number ?? player.step));
  stepByHand(player, () => player.goTo(step));
  if (number === undefined) return;
  const faulty = run.findings.find(
    (finding) => finding.step === step && finding.severity !== "note",
  );
  const item = run.itemsIn(step).find((each) => each.marked) ?? faulty;
  if (item) player.choose(item);
  // A heading that says what is wrong stays in view, if it is short.
  if (part("all").offsetTop > innerHeight / 6) part("all").scrollIntoView();
}

function start() {
  const run = new Run(JSON.parse(part("data").textContent));
  const shapes = Object.keys(run.shapes);
  part("shape").append(...shapes.map((value) => element("option", { value }, value)));
  part("shape").value = run.shape;
  part("all").hidden = false;
  part("code").hidden = run.files.length === 0;
  part("found").hidden = run.findings.length === 0;
  const player = new Player(run, JSON.parse(part("sources").textContent));
  player.fit();
  connectCommands(player);
  connectFilters(player);
  connectStage(player);
  document.querySelectorAll("[data-kind]").forEach((told, nth) => {
    const onclick = () => {
      player.choose(run.findings[nth]);
      part("all").scrollIntoView();
    };
    told.append(element("button", { type: "button", onclick }, "Show in the replay"));
  });
  addEventListener("hashchange", () => followLink(player));
  followLink(player);
}

start();
