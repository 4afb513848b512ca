// The page's controls. The server writes every section, and this swaps them in by their ids.
/* global server, connect, callTool, tellModel, element, PassiveTree */

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
/** @type {PassiveTree | undefined} */
let tree;
/** @type {Map<string, number>} For each part, how often it was asked for: only the last answer counts. */
const asked = new Map();
let isChanging = false;

/**
 * @param {string} text
 * @param {boolean} [isError]
 */
function say(text, isError = false) {
  const message = element("message", HTMLElement);
  message.textContent = text;
  message.classList.toggle("unsafe", isError);
  // In a host the frame is as tall as the page, so the message stands by the buttons.
  (document.getElementById("controls") ?? main).after(message);
}

/** @param {() => Promise<unknown>} work */
function attempt(work) {
  work().catch((error) => {
    main.removeAttribute("aria-busy");
    main.querySelector(".waiting")?.remove();
    say(error.message, true);
  });
}

function tickedSteps() {
  const boxes = /** @type {NodeListOf<HTMLInputElement>} */ (main.querySelectorAll(".steps input:checked:enabled"));
  return [...boxes].map((box) => Number(box.value));
}

/**
 * @param {string} part
 * @param {number[] | null} steps Null for all that are left.
 */
async function load(part, steps = tickedSteps()) {
  // A whole page outdates whatever is on its way.
  for (const name of part === "page" ? [...asked.keys(), part] : [part]) asked.set(name, (asked.get(name) ?? 0) + 1);
  const turn = asked.get(part);
  const { forPage } = await callTool("view_build", { part, steps });
  if (turn !== asked.get(part)) return;
  if (forPage?.html === undefined)
    throw new Error("This client does not pass the page's data on. Use the address in the reply.");
  const [focused, sections] = [document.activeElement?.id, document.createElement("template")];
  sections.innerHTML = forPage.html;
  if (part === "page") {
    main.after(element("message", HTMLElement));
    main.replaceChildren(sections.content);
  }
  for (const section of [...sections.content.children]) document.getElementById(section.id)?.replaceWith(section);
  if (part === "page" || part === "ticked") {
    main.removeAttribute("aria-busy");
    settle();
  }
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/** Brings a new tree to life, and asks for the slow sections. */
function settle() {
  tree = new PassiveTree(tree);
  const wanted = [...main.querySelectorAll("[data-part]")].reverse();
  wanted.forEach((section) => section.removeAttribute("data-part"));
  attempt(async () => {
    await showHeat();
    for (const section of wanted) await load(section.id);
  });
}

async function showHeat() {
  if (tree?.colours.value && !element("heat", HTMLElement).dataset.worths) {
    element("found", HTMLElement).textContent = "Measuring every passive…";
    await load("heat");
  }
  tree?.colour();
}

/**
 * Runs a tool that changes something, one at a time, and tells the model.
 * @param {string} tool
 * @param {Record<string, unknown>} own
 * @param {string} done What the player is told.
 */
async function change(tool, own, done) {
  if (isChanging) return;
  isChanging = true;
  main.setAttribute("aria-busy", "true");
  try {
    const { text } = await callTool(tool, own);
    await tellModel(`On the page, the player ran ${tool} ${JSON.stringify(own)}.\n${text}`);
    await load("page", null);
    say(done);
  } finally {
    isChanging = false;
  }
}

async function copy() {
  const code = element("code", HTMLElement);
  try {
    await navigator.clipboard.writeText(code.textContent ?? "");
    say("Copied. In PoB, paste it under Import/Export Build.");
  } catch {
    getSelection()?.selectAllChildren(code);
    say("The code is selected: press Ctrl+C to copy it.");
  }
}

async function sweep() {
  const [line, from, to] = ["swept", "from", "to"].map((id) => element(id, HTMLInputElement));
  const problem = await callTool("get_stat_weights", {
    sweep: line.value || line.placeholder,
    from: Number(from.value),
    to: Number(to.value),
  }).then(
    () => "",
    (error) => error.message,
  );
  if (!problem) return load("curve");
  line.setCustomValidity(problem);
  line.reportValidity();
}

/** @type {Record<string, (() => Promise<unknown>) | undefined>} */
const BUTTONS = {
  apply: () =>
    change("apply_changes", { steps: tickedSteps() }, "Applied here. Copy the code or save it to get it into PoB."),
  undo: () => change("undo_last_change", {}, "The last change is undone."),
  save: () => {
    const name = element("name", HTMLInputElement).value.trim();
    return change(
      "save_to_pob",
      name ? { name } : {},
      "Saved. If PoB has this build open, leave it there without saving, and open it again.",
    );
  },
  copy,
  sweep,
};
/** @type {Record<string, string | undefined>} The button that Enter presses in each field. */
const ON_ENTER = { name: "save", swept: "sweep", from: "sweep", to: "sweep" };

/** @param {string | undefined} id */
function press(id) {
  const work = BUTTONS[id ?? ""];
  if (work) attempt(work);
}

/** @param {HTMLInputElement} slider */
function showStage(slider) {
  const stages = /** @type {NodeListOf<HTMLElement>} */ (main.querySelectorAll(".stage"));
  stages.forEach((stage, place) => stage.classList.toggle("later", place !== slider.valueAsNumber));
  slider.setAttribute("aria-valuetext", stages[slider.valueAsNumber].dataset.name ?? "");
}

main.addEventListener("click", ({ target }) => target instanceof HTMLButtonElement && press(target.id));
main.addEventListener(
  "keydown",
  ({ target, key }) => key === "Enter" && target instanceof Element && press(ON_ENTER[target.id]),
);
main.addEventListener("input", ({ target }) => {
  if (target instanceof HTMLSelectElement) attempt(showHeat);
  if (!(target instanceof HTMLInputElement)) return;
  target.setCustomValidity("");
  if (target.type === "range") showStage(target);
  if (target.type === "checkbox") {
    say("");
    main.setAttribute("aria-busy", "true");
    attempt(() => load("ticked"));
  }
});

document.documentElement.classList.add("has-script");
if (server === "host") attempt(() => connect().then(() => load("page", null)));
else settle();
