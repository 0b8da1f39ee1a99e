// The step's messages, and the findings, as buttons that choose them.
import { describeItem } from "./scene.js";
import { counted, element, sentence } from "./words.js";

const MOST_LISTED = 24;

function callAt({ call, at }) {
  return at ? `${call} at ${at.name}` : call;
}

function detailsOf(item) {
  if (item.ranks) {
    const root = item.ranks.indexOf(item.root);
    const values = item.flow === "out" ? item.gives[root] : item.gets[Math.max(0, root)];
    const whose = `; rank ${item.ranks[Math.max(0, root)]} ${item.flow === "out" ? "gives" : "gets"}`;
    const at =
      item.lines.length > 0 ? `, at ${item.lines.map((line) => line.name).join(" and ")}` : "";
    return sentence(`${describeItem(item)}${at}${values ? `${whose} ${values}` : ""}`);
  }
  const contents = `${item.type || counted(item.bytes, "byte")}${item.values && ` (${item.values})`}`;
  const arrival = item.taken ? `to ${callAt(item.received)}` : "and is never received";
  const route = `It goes from ${callAt(item.sent)} ${arrival}.`;
  return `${item.marked ? "✗ " : ""}${item.source} → ${item.dest}, tag ${item.tag}, ${contents}. ${route}`;
}

function choiceButton(words, chosen, onclick) {
  const button = element("button", { type: "button", onclick }, words);
  button.classList.toggle("chosen", chosen);
  return element("li", {}, button);
}

export function listItems(list, run, scene, isChosen, choose) {
  const listed = scene.items.slice(0, MOST_LISTED);
  const chosen = scene.items.find(isChosen);
  if (chosen && !listed.includes(chosen)) listed.unshift(chosen);
  const rows = listed.map((item) =>
    choiceButton(detailsOf(item), isChosen(item), () => choose(item)),
  );
  const more = scene.items.length - listed.length;
  if (more > 0) rows.push(element("li", {}, `And ${more.toLocaleString("en")} more.`));
  if (scene.step === run.end) {
    const unfinished = run.ranks.flatMap(({ finished, words }, rank) => {
      return finished || scene.filter.ranks?.has(rank) === false ? [] : [`rank ${rank} ${words}`];
    });
    const said = unfinished
      .slice(0, MOST_LISTED)
      .map((words) => element("li", {}, sentence(words)));
    rows.unshift(...said);
  }
  list.replaceChildren(...rows);
}

export function listFindings(list, run, isChosen, choose) {
  const rows = run.findings.map((finding) => {
    const words = `Step ${finding.step}, ${finding.severity}: ${finding.summary}`;
    return choiceButton(words, isChosen(finding), () => choose(finding));
  });
  list.replaceChildren(...rows);
}
