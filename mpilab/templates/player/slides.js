// The steps as a deck: one file without scripts, which prints as one slide a page.
import { Camera } from "./camera.js";
import { sceneOf } from "./scene.js";
import { Stage } from "./stage.js";
import { element } from "./words.js";

export const MOST_SLIDES = 200;
const MOST_LINES_ON_A_SLIDE = 4;
const DECK_STYLE = `
  @page { size: 1280px 720px; margin: 0; }
  html { scroll-snap-type: y mandatory; }
  body { margin: 0; font-family: system-ui, sans-serif; color: #1d2733; background: white; }
  section { box-sizing: border-box; height: 100vh; padding: 3vh 4vw; display: flex;
            flex-direction: column; scroll-snap-align: start; break-inside: avoid; overflow: hidden; }
  h1 { font-size: 4vh; margin: 0; height: 10vh; flex: none; }
  img { flex: 1; min-height: 0; object-fit: contain; }
  pre { font-size: 2.5vh; margin: 0; height: 13vh; flex: none; overflow: hidden;
        text-overflow: ellipsis; }
  footer { font-size: 2vh; color: #56616e; }`;

/** Those that pass the filter: all, or of too many, those from `current` on. */
export function slideSteps(run, filter, current) {
  const from = (first) => {
    const steps = [first];
    while (steps.at(-1) < run.end && steps.length < MOST_SLIDES) {
      steps.push(filter.stepAfter(run, steps.at(-1), 1));
    }
    return steps;
  };
  const all = from(0);
  return all.at(-1) === run.end ? all : from(current);
}

export function deckOf(run, steps, filter, shape, source) {
  const deck = document.implementation.createHTMLDocument(document.title);
  const charset = element("meta");
  charset.setAttribute("charset", "utf-8");
  deck.head.prepend(charset, element("style", {}, DECK_STYLE));
  const canvas = element("canvas");
  const stage = new Stage(run, canvas, new Camera(run, shape, 1180, 500), 1.5);
  for (const step of steps) {
    const scene = sceneOf(run, step, filter);
    stage.show(scene);
    stage.frame(0.5);
    const lines = [...scene.ranksAt]
      .sort(([, a], [, b]) => b.acts - a.acts)
      .slice(0, MOST_LINES_ON_A_SLIDE)
      .map(([line, { label, ranks }]) => {
        const who = `rank${ranks.length > 1 ? "s" : ""} ${label}`;
        return `${who.padEnd(18)} ${line.name}  ${source.textOf(line).trim()}`;
      });
    const parts = [
      element("h1", {}, scene.caption),
      element("img", { src: canvas.toDataURL(), alt: scene.caption }),
      element("pre", {}, lines.join("\n")),
      element("footer", {}, `${document.title}: step ${step} of ${run.end}`),
    ];
    deck.body.append(element("section", {}, ...parts));
  }
  return `<!DOCTYPE html>\n${deck.documentElement.outerHTML}`;
}
