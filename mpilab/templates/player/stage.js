// Draws a scene. What stands still is drawn once, and each frame adds only the moving messages.
import { COLOURS, curveBetween, Pen, pointOn } from "./pen.js";
import { element, shortened } from "./words.js";

const MOST_TRAILS = 1200;
const SMALL_RADIUS = 6;
const MOST_LABELS = 48;
const LABEL_LETTERS = [16, 10];
const RESTING_PLACES = [0.5, 0.62, 0.38, 0.74, 0.26];

function overlap(a, b) {
  return (
    Math.abs(a.at.x - b.at.x) < (a.width + b.width) / 2 &&
    Math.abs(a.at.y - b.at.y) < (a.height + b.height) / 2
  );
}

export class Stage {
  #flights = [];

  constructor(run, canvas, camera, sharpness) {
    Object.assign(this, { run, camera });
    this.pen = new Pen(canvas, camera.width, camera.height, sharpness);
    this.still = new Pen(element("canvas"), camera.width, camera.height, sharpness);
  }

  /** `isChosen` says which messages and collectives stand out. */
  show(scene, isChosen = () => false) {
    this.still.clear();
    this.#drawLinks(scene);
    this.#flights = scene.arrows.map((arrow) => this.#flightOf(arrow, scene, isChosen(arrow.item)));
    for (const { curve, style, chosen } of this.#flights) {
      if (chosen) this.still.curve(curve, { colour: COLOURS.chosen, width: 4 * style.width });
    }
    for (const { curve, style } of this.#flights) this.still.curve(curve, style);
    if (scene.step === this.run.end) this.#drawWaits();
    this.#placeLabels([...this.#drawRanks(scene), ...this.#drawHubs(scene)]);
    this.#flights.sort((a, b) => Boolean(a.label) - Boolean(b.label)); // so no dot lies on a label
  }

  /** At 0 the messages leave, at 0.5 they are best read, and at 1 they arrive. */
  frame(progress) {
    const { pen, camera } = this;
    pen.copy(this.still);
    for (const { curve, style, label, rest, chosen } of this.#flights) {
      const t = progress < 0.5 ? 2 * progress * rest : 1 - 2 * (1 - progress) * (1 - rest);
      const at = pen.inView(pointOn(curve, t), label?.width ?? 0);
      if (!label) {
        pen.dot(at, Math.max(1.5, 1.6 * style.width), style.colour);
        continue;
      }
      const outline = { colour: style.colour, width: 2 * camera.unit };
      pen.box(at, label.width, label.height, chosen ? COLOURS.chosen : "white", outline);
      let y = at.y - label.height / 2 + 3 * camera.unit;
      for (const { words, size } of label.rows) {
        pen.text({ x: at.x, y: y + size * 0.6 }, words, size, COLOURS.ink);
        y += size * 1.1;
      }
    }
  }

  /** The message or collective under a point. */
  itemAt(at) {
    const pointer = { at, width: 2, height: 2 };
    const labelled = this.#flights.find(({ label }) => label && overlap(label, pointer));
    if (labelled) return labelled.item;
    let [nearest, least] = [undefined, 12];
    for (const { curve, item } of this.#flights) {
      for (let t = 0; t <= 1; t += 1 / 64) {
        const { x, y } = pointOn(curve, t);
        const distance = Math.hypot(x - at.x, y - at.y);
        if (distance < least) [nearest, least] = [item, distance];
      }
    }
    return nearest;
  }

  /** Ranks in a single row may be too close for a label between them, so messages bow further. */
  get #headroom() {
    const { points, radius, shape } = this.camera;
    const isRow = shape === "grid" && points.length > 3 && points[0].y === points.at(-1).y;
    return isRow ? 4.5 * radius : 0;
  }

  /** A link that would run through other ranks of a row bows round them. */
  #curve(from, to, bend) {
    const { radius, spacing, zoom, shape, unit } = this.camera;
    const length = Math.hypot(to.x - from.x, to.y - from.y);
    const isLevel = Math.abs(to.x - from.x) < 1 || Math.abs(to.y - from.y) < 1;
    const passes = shape === "grid" && isLevel && length > 1.9 * spacing * zoom;
    const slight = radius < SMALL_RADIUS ? 0 : Math.min(bend * unit, length / 5);
    const bow = (passes ? 3.2 * radius : slight) + (bend > 0 ? this.#headroom : 0);
    return curveBetween(from, to, radius, bow);
  }

  #drawLinks({ step, filter }) {
    const { run, still } = this;
    const { points, radius } = this.camera;
    const width = Math.max(1, radius / 8);
    const unused = { colour: COLOURS.faint, width: width / 1.5 };
    for (const [a, b] of run.links.slice(0, 2 * MOST_TRAILS)) {
      still.curve(this.#curve(points[a], points[b], 0), unused);
    }
    if (run.trails.length > MOST_TRAILS) return;
    // Links that are yet to be used show the shape, unless a network does or they are a tangle.
    const showsAll = run.links.length === 0 && run.trails.length <= 2 * points.length;
    for (const trail of run.trails) {
      const isUsed = trail.step < step;
      if (!isUsed && !showsAll) break;
      const [a, b] = [trail.source, trail.dest].sort((x, y) => x - y);
      if (filter.ranks && !filter.ranks.has(a) && !filter.ranks.has(b)) continue;
      const style = isUsed ? { colour: COLOURS.used, width: 1.7 * width } : unused;
      still.curve(this.#curve(points[a], points[b], 0), style);
    }
  }

  /** Where the ranks of a collective without a root meet. */
  #hubOf({ ranks }) {
    const { points, shape, unit } = this.camera;
    const mean = (axis) => ranks.reduce((sum, rank) => sum + points[rank][axis], 0) / ranks.length;
    const isRound = shape === "ring" && ranks.length > 2;
    return { x: mean("x"), y: isRound ? mean("y") : 18 * unit };
  }

  #flightOf({ item, from, to, label }, scene, chosen) {
    const { points, radius, unit } = this.camera;
    if (to === null && item.hubFor !== points) {
      Object.assign(item, { hub: this.#hubOf(item), hubFor: points });
    }
    const curve = this.#curve(points[from], points[to] ?? item.hub, item.ranks ? 0 : 30);
    const isLost = !item.ranks && !item.taken;
    const isWrong = item.marked || (isLost && scene.step === this.run.end);
    const tags = COLOURS.tags;
    const own = item.ranks
      ? COLOURS.collective
      : tags[this.run.tags.indexOf(item.tag) % tags.length];
    const isCrowded = scene.arrows.length > 200 && radius < 10;
    const width = isCrowded ? 1 : Math.max(1.2, Math.min(3 * unit, radius / 5));
    const style = {
      colour: isWrong ? COLOURS.wrong : own,
      width,
      head: isCrowded ? 0 : 3 + 3.5 * width,
      dashes: isWrong || isLost ? [3, 2] : item.ranks && !isCrowded ? [1, 1] : [],
    };
    const tag = !item.ranks && (this.run.tags.length > 1 || !label) ? `tag ${item.tag}` : "";
    const note = item.marked ? "✗ breaks the rule" : isWrong ? "✗ never received" : tag;
    return { item, curve, style, chosen, rest: 0.5, words: label ?? "", note };
  }

  #drawWaits() {
    const { run } = this;
    const { points, radius, unit } = this.camera;
    const next = new Map(run.circle.slice(1).map((rank, nth) => [run.circle[nth], rank]));
    run.ranks.forEach(({ awaits }, rank) => {
      for (const other of new Set([...awaits, next.get(rank) ?? []].flat())) {
        const isInCircle = next.get(rank) === other;
        if (!isInCircle && (awaits.length > 3 || run.ranks.length > 64) && next.size > 0) continue;
        const width = Math.max(1, Math.min((isInCircle ? 6 : 2.5) * unit, radius / 3));
        const style = { colour: COLOURS.wrong, width, head: 4 + 3 * width };
        const curve = this.#curve(points[rank], points[other], -70);
        this.still.curve(curve, style);
        const item = run.findings[0];
        this.#flights.push({ item, curve, style, rest: 0.5, words: "", note: "waits for" });
      }
    });
  }

  /** Returns the boxes that labels must keep clear of. */
  #drawRanks({ step, states, filter }) {
    const { run, still, camera } = this;
    const { points, radius, unit } = camera;
    const seen = [...points.keys()].filter((rank) => camera.sees(points[rank]));
    const taken = [];
    for (const rank of seen) {
      const [at, { doing, holds }] = [points[rank], states[rank]];
      const isHidden = filter.ranks?.has(rank) === false;
      const isWrong = doing === "wrong";
      const isDark = !isHidden && (isWrong || doing === "send");
      const quiet = run.joins[rank] <= step && !isHidden ? COLOURS.reached : "white";
      const fill = isDark ? (isWrong ? COLOURS.wrong : COLOURS.ink) : quiet;
      const colour = isHidden || doing === "finished" ? COLOURS.faint : COLOURS.ink;
      const dashes = doing === "waits" && radius >= SMALL_RADIUS ? [2, 1.5] : [];
      still.mark(at, radius, fill, { colour, width: Math.max(0.5, radius / 9), dashes }, isWrong);
      const size = Math.min(radius, (2.7 * radius) / `${rank}`.length);
      const ink = isDark ? "white" : colour === COLOURS.ink ? colour : COLOURS.grey;
      if (size >= 7) still.text({ x: at.x, y: at.y + size / 16 }, `${rank}`, size, ink);
      if (seen.length > MOST_LABELS) continue;
      taken.push({ at, width: 2 * radius, height: 2 * radius });
      if (!holds || isHidden) continue;
      const letters = Math.min(16, (camera.spacing * camera.zoom) / (7.5 * unit) - 4);
      const words = `got ${shortened(holds, Math.max(5, Math.floor(letters)))}`;
      // In a ring it stands outside, where it hides no arrow.
      const side = camera.shape === "ring" && run.shapes.ring[rank][1] < -0.1 ? -1 : 1;
      const beside = { x: at.x, y: at.y + side * (radius + this.#headroom * 0.7 + 11 * unit) };
      const box = { at: beside, width: still.widthOf(words, 14 * unit), height: 16 * unit };
      if (taken.some((other) => overlap(box, other))) continue;
      still.box(beside, box.width, box.height, "#ffffffd9");
      still.text(beside, words, 14 * unit, COLOURS.grey);
      taken.push(box);
    }
    return taken;
  }

  #drawHubs({ items }) {
    const size = 17 * this.camera.unit;
    return items
      .filter((item) => item.hub)
      .map(({ hub, name }) => {
        const box = { at: hub, width: this.still.widthOf(name, size) + size, height: 1.7 * size };
        this.still.box(hub, box.width, box.height, COLOURS.collective);
        this.still.text(hub, name, size, "white");
        return box;
      });
  }

  #placesFor({ words, note, curve }, letters) {
    const { unit } = this.camera;
    const rows = [
      { words: shortened(words, letters), size: 18 * unit },
      { words: note, size: (words ? 12 : 15) * unit },
    ].filter((row) => row.words);
    if (rows.length === 0) return [];
    const width = Math.max(...rows.map((row) => this.pen.widthOf(row.words, row.size))) + 12 * unit;
    const height = rows.reduce((sum, row) => sum + 1.1 * row.size, 7 * unit);
    return RESTING_PLACES.map((rest) => {
      return { rest, at: this.pen.inView(pointOn(curve, rest), width), width, height, rows };
    });
  }

  /** A label that finds no free place on its curve is left to the list of the step. */
  #placeLabels(taken) {
    const { camera } = this;
    const seen = this.#flights.filter((flight) => camera.sees(pointOn(flight.curve, 0.5)));
    const worthy =
      seen.length <= MOST_LABELS ? seen : seen.filter((each) => each.chosen).slice(0, 8);
    for (const flight of worthy.sort((a, b) => Boolean(b.chosen) - Boolean(a.chosen))) {
      const places = LABEL_LETTERS.flatMap((letters) => this.#placesFor(flight, letters));
      const free = places.find((place) => !taken.some((other) => overlap(place, other)));
      const label = free ?? (seen.length === 1 || flight.chosen ? places[0] : undefined);
      if (!label) continue;
      Object.assign(flight, { label, rest: label.rest });
      taken.push(label);
    }
  }
}
