// The player's state: the step, the filter, what is chosen, and whether it plays.
import { Camera } from "./camera.js";
import { Filter } from "./filter.js";
import { listFindings, listItems } from "./lists.js";
import { sceneOf } from "./scene.js";
import { SourcePane } from "./source.js";
import { Stage } from "./stage.js";

const STEP_MS = 1600;
const ARRIVAL_MS = 250;
const LINK_MS = 300;
const NO_CHOICE = { lines: [], has: () => false };

export function part(name) {
  return document.getElementById(`replay-${name}`);
}

/** A message sets off, rests where it can be read, and then arrives. */
function progressAt(share) {
  return share < 0.3 ? share / 0.6 : share < 0.7 ? 0.5 : 0.5 + (share - 0.7) / 0.6;
}

export class Player {
  step = 0;
  speed = 1;
  playing = false;
  filter = new Filter();
  #choice = NO_CHOICE;
  #since = -Infinity;
  #request = 0;
  #linking = 0;
  #linked = -Infinity;

  constructor(run, sources) {
    this.run = run;
    this.source = new SourcePane(run, sources, part("source"), part("file"), (line) => {
      this.chooseLine(line);
    });
    this.scene = sceneOf(run, 0, this.filter);
  }

  /** For a new shape, or a new size of the stage. */
  fit() {
    const { clientWidth, clientHeight } = part("stage");
    this.camera = new Camera(this.run, part("shape").value, clientWidth, clientHeight);
    this.stage = new Stage(this.run, part("stage"), this.camera, devicePixelRatio);
    this.redraw();
  }

  redraw() {
    this.stage.show(this.scene, this.#choice.has);
    this.#frame(performance.now());
  }

  #frame(now) {
    cancelAnimationFrame(this.#request);
    const passed = Math.max(0, now - this.#since);
    const share = (passed * this.speed) / STEP_MS;
    if (this.playing && share >= 1) {
      this.move(1);
      return;
    }
    const moves = this.playing || passed < ARRIVAL_MS;
    this.stage.frame(this.playing ? progressAt(share) : Math.min(0.5, passed / ARRIVAL_MS / 2));
    if (moves) this.#request = requestAnimationFrame((time) => this.#frame(time));
  }

  goTo(step, choice = NO_CHOICE) {
    const { run } = this;
    const isStill = step === this.step || matchMedia("(prefers-reduced-motion)").matches;
    this.step = Math.max(0, Math.min(run.end, step));
    this.playing &&= this.step < run.end && choice === NO_CHOICE;
    this.#choice = choice;
    this.#since = isStill && !this.playing ? -Infinity : performance.now();
    this.scene = sceneOf(run, this.step, this.filter);

    part("slider").value = this.step;
    part("count").textContent = `Step ${this.step} of ${run.end}`;
    part("count").href = `#step=${this.step}`;
    part("caption").textContent = part("stage").ariaLabel = this.scene.caption;
    part("play").textContent = this.playing ? "Pause" : "Play";
    listItems(part("items"), run, this.scene, choice.has, (item) => this.choose(item));
    listFindings(part("findings"), run, choice.has, (finding) => this.choose(finding));
    this.source.show(this.scene, choice.lines);
    this.redraw();
    this.#link();
  }

  /** Browsers limit how often the address may change. */
  #link() {
    clearTimeout(this.#linking);
    const wait = this.#linked + LINK_MS - performance.now();
    if (wait > 0) {
      this.#linking = setTimeout(() => this.#link(), wait);
    } else if (location.hash !== `#step=${this.step}` && (location.hash || this.step > 0)) {
      history.replaceState(null, "", `#step=${this.step}`);
      this.#linked = performance.now();
    }
  }

  move(direction) {
    this.goTo(this.filter.stepAfter(this.run, this.step, direction));
  }

  play(playing) {
    this.playing = playing;
    if (playing && this.step === this.run.end) this.step = 0;
    if (playing && this.step === 0) this.move(1);
    else this.goTo(this.step);
  }

  #findingsOn(lines) {
    return this.run.findings.filter((each) => each.lines.some((line) => lines.includes(line)));
  }

  /** A message, a collective or a finding. Each brings the others that belong with it. */
  choose(item) {
    const isFinding = this.run.findings.includes(item);
    const step = isFinding ? item.step : this.step;
    const onItsLines = (each) => each.lines.some((line) => item.lines.includes(line));
    const others = isFinding
      ? item.message
        ? [item.message]
        : this.run.itemsIn(step).filter(onItsLines)
      : this.run.findings.filter((each) => each.message === item || onItsLines(each));
    const chosen = new Set([item, ...others]);
    const lines = [...item.lines, ...(item.message?.lines ?? [])];
    this.goTo(step, { lines, has: (each) => chosen.has(each) });
  }

  /** Goes to the next step that uses the line. A line that is chosen again moves on. */
  chooseLine(line) {
    const { run } = this;
    const has = (item) => item.lines.includes(line);
    const uses = (step) => run.itemsIn(step).some((item) => has(item) && this.filter.passes(item));
    const first = this.step + (this.#choice.line === line ? 1 : 0);
    const steps = Array.from({ length: run.end + 1 }, (_, nth) => (first + nth) % (run.end + 1));
    const step = steps.find(uses) ?? this.#findingsOn([line])[0]?.step ?? this.step;
    this.goTo(step, { line, lines: [line], has });
  }
}
