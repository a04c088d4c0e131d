"use strict";
// Everything that comes from the recognizer is put in as text, never as markup.

const PERIOD_MS = 66;
const STEP_MS = 50;
const PAUSE_STEPS = 8;
const WRIST = 0;
const INDEX_TIP = 8;
const MIDDLE_BASE = 9;
const PALM = [0, 1, 5, 9, 13, 17];
const KINDS = { gesture: "Gesture", pose: "Pose", miss: "Near miss" };
const [GOOD, WARN, QUIET] = ["#4ade9b", "#fbbf54", "#98a5b8"];

const $ = (id) => document.getElementById(id);
const canvas = $("picture");
const animations = new WeakMap();
const shown = new Map();
let state = null;
let picture = null;
let dragged = null;
let newestEntry = null;
let errorTimer = null;
let commandsDone = 0;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function ask(name, values = {}) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(name + location.search, { method: "POST", headers, body: JSON.stringify(values) });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

async function command(name, values) {
  try {
    await ask(name, values);
  } catch (error) {
    Object.assign($("error"), { textContent: error.message, hidden: false });
    clearTimeout(errorTimer);
    errorTimer = setTimeout(() => ($("error").hidden = true), 6000);
  }
  // Controls go back to what the recognizer really has.
  shown.delete("settings");
  commandsDone += 1;
}

// Rebuilding only what has changed keeps the scroll position, the selection and the focus.
function whenChanged(key, value, show) {
  const text = JSON.stringify(value);
  if (shown.get(key) !== text) show(value);
  shown.set(key, text);
}

// From shares of the camera's image to the canvas, which is upright and like a mirror.
function toCanvas() {
  return new DOMMatrix()
    .scale(canvas.width, canvas.height)
    .translate(0.5, 0.5)
    .scale(state.view.mirrored ? 1 : -1, 1)
    .rotate(state.settings.camera_rotation_deg)
    .translate(-0.5, -0.5);
}

function stroke(pen, lines, colour, width) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width, lineCap: "round", lineJoin: "round" });
  pen.beginPath();
  for (const line of lines) line.forEach(([x, y], index) => (index ? pen.lineTo(x, y) : pen.moveTo(x, y)));
  pen.stroke();
}

function caption(pen, text, [x, y], colour) {
  const unit = Math.max(canvas.width / canvas.clientWidth, 1);
  Object.assign(pen, { font: `600 ${14 * unit}px system-ui, sans-serif`, textAlign: "center", textBaseline: "middle" });
  const half = pen.measureText(text).width / 2 + 10 * unit;
  x = Math.min(Math.max(x, half), canvas.width - half);
  y = Math.min(Math.max(y + 26 * unit, 14 * unit), canvas.height - 14 * unit);
  stroke(pen, [[[x - half + 12 * unit, y], [x + half - 12 * unit, y]]], "#0f1319d9", 26 * unit);
  pen.fillStyle = colour;
  pen.fillText(text, x, y);
}

function drawZone(pen, place) {
  const [left, top, right, bottom] = dragged ? zoneOf(dragged) : state.settings.region;
  if (right - left === 1 && bottom - top === 1) return;
  const corners = [[left, top], [right, top], [right, bottom], [left, bottom], [left, top]].map(place);
  stroke(pen, [corners], GOOD, 2);
  pen.rect(0, 0, canvas.width, canvas.height);
  pen.fillStyle = "#00000080";
  pen.fill("evenodd");
}

function drawSpot(pen, place, consumer) {
  const [x, y] = place(consumer.spot_m.map((share) => Math.min(Math.max(share, 0.02), 0.98)));
  const hand = state.view.hands.find((each) => each.id === consumer.hand_id);
  if (hand) stroke(pen, [[place(hand.joints[INDEX_TIP]), [x, y]]], WARN, 2);
  pen.beginPath();
  pen.ellipse(x, y, 26, 11, 0, 0, 2 * Math.PI);
  pen.fillStyle = WARN;
  pen.fill();
  caption(pen, consumer.aim, [x, y - 70], WARN);
}

function drawView() {
  const pen = canvas.getContext("2d");
  $("blank").hidden = Boolean(state.view);
  if (!state.view || !picture) return pen.clearRect(0, 0, canvas.width, canvas.height);
  const [width, height] = state.settings.camera_rotation_deg % 180 ? [...state.view.size].reverse() : state.view.size;
  Object.assign(canvas, { width: 1280, height: Math.round((1280 * height) / width) });
  const matrix = toCanvas();
  const place = ([x, y]) => (({ x, y }) => [x, y])(matrix.transformPoint({ x, y }));
  pen.setTransform(matrix);
  pen.drawImage(picture, 0, 0, 1, 1);
  pen.resetTransform();
  drawZone(pen, place);
  for (const hand of state.view.hands) {
    const joints = hand.joints.map(place);
    stroke(pen, [hand.trail.map(place)], `${WARN}b0`, 6);
    stroke(pen, state.bones.map((bone) => bone.map((joint) => joints[joint])), hand.counts ? GOOD : QUIET, 4);
    stroke(pen, joints.map((joint) => [joint, joint]), "#fff", 8);
    if (hand.caption) caption(pen, hand.caption, joints[WRIST], hand.counts ? "#fff" : WARN);
  }
  for (const consumer of state.consumers) if (consumer.spot_m) drawSpot(pen, place, consumer);
}

function drawAnimation(target, steps, timeMs) {
  const pen = target.getContext("2d");
  const now = Math.min(Math.floor(timeMs / STEP_MS) % (steps.length + PAUSE_STEPS), steps.length - 1);
  const place = (point) => point.map((share) => (0.12 + 0.76 * share) * target.width);
  const joints = steps[now].map(place);
  const [wrist, knuckle] = [joints[WRIST], joints[MIDDLE_BASE]];
  const width = Math.max(Math.hypot(wrist[0] - knuckle[0], wrist[1] - knuckle[1]) * 0.17, 4);
  pen.clearRect(0, 0, target.width, target.height);
  stroke(pen, [steps.slice(0, now + 1).map((step) => place(step[8]))], `${WARN}90`, 4);
  stroke(pen, [[...PALM, 0].map((joint) => joints[joint])], "#5f7592", width);
  pen.fillStyle = "#5f7592";
  pen.fill();
  for (const base of [17, 13, 9, 5, 1]) {
    stroke(pen, [joints.slice(base, base + 4)], "#222a36", width + 3);
    stroke(pen, [joints.slice(base, base + 4)], "#b9cbe4", width);
  }
}

function animated(steps) {
  const target = element("canvas", { width: 200, height: 200 });
  // A label that nobody can demonstrate keeps an empty picture.
  steps.then((loaded) => animations.set(target, loaded), () => {});
  return target;
}

function showVocabulary([, gestures, poses]) {
  const tile = (tag, label, ...more) => element(tag, { className: "tile" }, animated(ask("animation", { label })), label, ...more);
  const box = (value) => element("input", { type: "checkbox", value, onchange: changeGestures });
  $("gestures").replaceChildren(...gestures.map((label) => tile("label", label, box(label))));
  $("poses").replaceChildren(...poses.map((label) => tile("div", label)));
  shown.delete("settings");
}

function changeGestures() {
  const chosen = [...$("gestures").querySelectorAll(":checked")].map((box) => box.value);
  command("settings", { gestures: chosen.length === state.gestures.length ? ["all"] : chosen });
}

function showSettings(settings) {
  for (const name of ["sensitivity", "min_range_m", "max_range_m"]) $(name).value = settings[name];
  $("sensitivity-value").value = settings.sensitivity.toFixed(2);
  for (const box of $("gestures").querySelectorAll("input")) {
    box.checked = settings.gestures.includes("all") || settings.gestures.includes(box.value);
  }
  $("yaml").textContent = state.yaml;
}

function showJournal(entries) {
  const row = ({ kind, label, reason, confidence, handedness, time }) =>
    element(
      "li",
      { className: kind },
      element("span", {}, KINDS[kind]),
      element("p", {}, element("b", {}, label), " ", element("small", {}, reason || `${confidence.toFixed(2)} ${handedness}`)),
      element("time", {}, new Date(time * 1000).toTimeString().slice(0, 8)),
    );
  $("journal").replaceChildren(...entries.map(row));
  const newest = entries.find((entry) => entry.kind === "gesture");
  if (newest && newestEntry !== null && newest.number > newestEntry) {
    $("flash").textContent = newest.label;
    $("flash").animate({ opacity: [1, 1, 1, 0] }, 1800);
  }
  newestEntry = newest?.number ?? 0;
}

function armingOf({ armed, wake_pose, handedness, hand_id, remaining_s }) {
  if (!wake_pose) return "acts always";
  if (!armed) return `waits for ${wake_pose}`;
  return `armed by ${handedness ? `the ${handedness} hand` : `hand ${hand_id}`} for ${Math.ceil(remaining_s)} s`;
}

function showConsumers(consumers) {
  const row = ([name, armed, arming, ...lines]) =>
    element(
      "li",
      { className: armed ? "armed" : "" },
      element("b", {}, name),
      element("span", {}, arming),
      ...lines.map((line) => element("small", {}, line)),
    );
  $("consumers").replaceChildren(...consumers.map(row));
}

function showFindings({ notes, problems }) {
  const rows = (lines, className) => lines.map((line) => element("li", { className }, line));
  $("findings").replaceChildren(...rows(problems, "problem"), ...rows(notes, ""));
}

function showLesson({ stage, takes, lines }) {
  const discard = (name) => element("button", { title: "Discard this take", onclick: () => command("discard", { name }) }, "×");
  const tile = ({ name, label }) => element("div", { className: "tile", id: name }, animated(ask("replay", { name })), label, discard(name));
  $("takes").replaceChildren(...takes.map((take) => $(take.name) ?? tile(take)));
  $("lesson-lines").replaceChildren(...lines.map((line) => element("li", {}, line)));
  $("record").hidden = stage === "recording";
  $("stop").hidden = stage !== "recording";
  $("learn").hidden = stage !== "review" && stage !== "learning";
  $("learn").disabled = $("record").disabled = stage === "learning";
}

function showPrompt(prompt) {
  $("prompt").hidden = !prompt;
  if (!prompt) return;
  $("prompt-label").textContent = prompt.label;
  $("prompt-text").textContent = prompt.text;
  $("countdown").textContent = prompt.label ? prompt.countdown || "Now" : "";
  const figures = (label) => (state.gestures.includes(label) ? [animated(ask("animation", { label }))] : []);
  whenChanged("cue", prompt.label, (label) => $("prompt-figure").replaceChildren(...figures(label)));
}

function showRate(text, isLive) {
  $("rate").textContent = text;
  $("rate").classList.toggle("live", isLive);
}

function show() {
  $("model").textContent = state.model;
  showRate(state.view ? `${Math.round(state.view.rate_hz)} frames a second` : "No frames", Boolean(state.view));
  whenChanged("vocabulary", [state.model, state.gestures, state.poses], showVocabulary);
  whenChanged("settings", state.settings, showSettings);
  whenChanged("journal", state.journal, showJournal);
  whenChanged("lesson", { ...state.lesson, prompt: null }, showLesson);
  whenChanged("prompt", state.lesson.prompt, showPrompt);
  whenChanged("findings", state.findings, showFindings);
  const aimOf = (consumer) => consumer.aim && `Pointing: ${consumer.aim}`;
  whenChanged("consumers", state.consumers.map((c) => [c.name, c.armed, armingOf(c), aimOf(c), c.said]), showConsumers);
  drawView();
}

// A hidden tab gets no animation frames, so it asks for nothing.
async function watch(startMs) {
  let waitMs = PERIOD_MS;
  try {
    const commandsBefore = commandsDone;
    const next = await ask("state", { stamp: state?.view?.stamp });
    if (next.picture) {
      const image = element("img", { src: `data:image/jpeg;base64,${next.picture}` });
      await image.decode();
      picture = image;
    }
    // An answer from before a command would put its control back, and the next click would then undo it.
    if (commandsDone === commandsBefore) {
      state = next;
      show();
    }
  } catch {
    showRate("Not connected", false);
    $("consumers").replaceChildren();
    shown.clear();
    if (state) (state.view = null), drawView();
    waitMs = 1000;
  }
  setTimeout(() => requestAnimationFrame(watch), startMs + waitMs - performance.now());
}

function animate(timeMs) {
  for (const target of document.querySelectorAll(".tile canvas")) {
    const { top, bottom } = target.getBoundingClientRect();
    if (animations.has(target) && bottom > 0 && top < innerHeight) drawAnimation(target, animations.get(target), timeMs);
  }
  setTimeout(() => requestAnimationFrame(animate), STEP_MS - 10);
}

function pointerShares(event) {
  const scale = canvas.width / canvas.clientWidth;
  const { x, y } = toCanvas().inverse().transformPoint({ x: event.offsetX * scale, y: event.offsetY * scale });
  return [x, y].map((share) => Math.round(Math.min(Math.max(share, 0), 1) * 100) / 100);
}

function zoneOf([[x0, y0], [x1, y1]]) {
  return [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)];
}

function setDrawing(isDrawing) {
  canvas.classList.toggle("drawing", isDrawing);
  $("draw-zone").ariaPressed = isDrawing;
  if (isDrawing) canvas.scrollIntoView({ block: "nearest" });
}

canvas.onpointerdown = (event) => {
  if (!canvas.classList.contains("drawing") || !state?.view) return;
  canvas.setPointerCapture(event.pointerId);
  dragged = [pointerShares(event), pointerShares(event)];
};
canvas.onpointermove = (event) => dragged && state.view && (dragged[1] = pointerShares(event));
canvas.onpointerup = async () => {
  if (!dragged) return;
  await command("settings", { region: zoneOf(dragged) });
  dragged = null;
  setDrawing(false);
};
$("draw-zone").onclick = () => setDrawing(!canvas.classList.contains("drawing"));
$("whole-zone").onclick = () => command("settings", { region: [0, 0, 1, 1] });
$("sensitivity").oninput = ({ target }) => ($("sensitivity-value").value = target.valueAsNumber.toFixed(2));
for (const name of ["sensitivity", "min_range_m", "max_range_m"]) {
  $(name).onchange = ({ target }) => command("settings", { [name]: target.valueAsNumber });
}
$("kind").onchange = ({ target }) => {
  $("label").disabled = target.value === "practice";
  $("count").value = target.value === "gesture" ? 5 : 3;
};
$("lesson").onsubmit = (event) => {
  event.preventDefault();
  command("record", { kind: $("kind").value, label: $("label").value, takes: $("count").valueAsNumber });
  canvas.scrollIntoView({ block: "nearest" });
};
$("stop").onclick = () => command("stop");
$("learn").onclick = () => command("learn");
requestAnimationFrame(watch);
requestAnimationFrame(animate);
