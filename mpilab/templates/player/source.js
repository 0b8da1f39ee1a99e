// The program's source, with each rank's number beside the line that it is at.
import { element, nameRanks } from "./words.js";

export class SourcePane {
  #file = -1;
  #rows = new Map(); // of the lines that hold a call or a finding
  #texts;
  #scene;
  #chosen = [];

  constructor(run, sources, list, picker, onChoose) {
    Object.assign(this, { run, list, picker, onChoose });
    this.#texts = run.files.map((_, file) => sources[file]?.split(/\r\n|\r|\n/));
    picker.append(...run.files.map((name, value) => element("option", { value }, name)));
    picker.addEventListener("change", () => this.#open(+picker.value));
  }

  /** Without its source, a line has only the names of its calls. */
  textOf(line) {
    const calls = this.run.places.filter((place) => place.at === line).map((place) => place.call);
    return this.#texts[line.file]?.[line.number - 1] ?? calls.join(" ");
  }

  #row(number, text, line) {
    // A long call wraps between its arguments, even if it has no spaces.
    const parts = line ? text.split(/(?<=[,(])/).flatMap((part) => [part, element("wbr")]) : [text];
    const cells = [element("b"), element("i", {}, `${number}`), element("code", {}, ...parts)];
    if (!line) return element("div", {}, ...cells);
    const row = element("button", { type: "button", onclick: () => this.onChoose(line) }, ...cells);
    row.dataset.line = line.name;
    this.#rows.set(line, row);
    return row;
  }

  #open(file) {
    this.picker.value = this.#file = file;
    this.#rows.clear();
    const lines = [...this.run.lines.values()].filter((line) => line.file === file);
    const byNumber = new Map(lines.map((line) => [line.number, line]));
    const rows = this.#texts[file]
      ? this.#texts[file].map((text, nth) => this.#row(nth + 1, text, byNumber.get(nth + 1)))
      : lines
          .sort((a, b) => a.number - b.number)
          .map((line) => this.#row(line.number, this.textOf(line), line));
    this.list.replaceChildren(...rows);
    this.#mark();
  }

  #mark() {
    for (const [line, row] of this.#rows) {
      const here = this.#scene.ranksAt.get(line);
      const label = here?.label ?? "";
      if (row.firstChild.textContent !== label) row.firstChild.textContent = label;
      row.title = here ? nameRanks(here.ranks) : "";
      row.classList.toggle("acts", Boolean(here?.acts));
      row.classList.toggle("chosen", this.#chosen.includes(line));
    }
  }

  /** Scrolls to the first chosen line, or else to where the step's first call is made. */
  show(scene, chosen) {
    [this.#scene, this.#chosen] = [scene, chosen];
    const places = [...scene.ranksAt];
    const acting = places.find(([, here]) => here.acts) ?? places[0];
    const sender = scene.step < this.run.end && scene.items[0]?.lines[0];
    const line = chosen[0] || sender || acting?.[0];
    if (line && line.file !== this.#file) this.#open(line.file);
    else this.#mark();
    const row = this.#rows.get(line);
    const { scrollTop, clientHeight } = this.list;
    if (row && (row.offsetTop < scrollTop || row.offsetTop > scrollTop + clientHeight - 40)) {
      this.list.scrollTop = row.offsetTop - clientHeight / 3;
    }
  }
}
