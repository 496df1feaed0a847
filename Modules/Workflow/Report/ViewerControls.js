// Loads the volumes, lays out the planes of Viewer.js, and follows the controls.

async function inflated(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let n = 0; n < bytes.length; ++n) bytes[n] = letters.charCodeAt(n);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

async function decoded(text) {
  const picture = Object.assign(new Image(), { src: `data:image/jpeg;base64,${text}` });
  await new Promise((resolve, reject) => Object.assign(picture, { onload: resolve, onerror: reject }));
  const pen = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
  pen.drawImage(picture, 0, 0);
  return pen.getImageData(0, 0, picture.width, picture.height).data;
}

// No further than keeps the picture filled.
function panTo(axis, share) {
  middle[axis] = clamp(share, 0.5 / zoom(), 1 - 0.5 / zoom());
}

function centreOnCursor() {
  cursor.forEach((voxel, axis) => panTo(axis, (voxel + 0.5) / scene.size[axis]));
}

function moveCursor(...changes) {
  for (const [axis, voxel] of changes) cursor[axis] = clamp(Math.floor(voxel), 0, scene.size[axis] - 1);
  draw();
}

function addCanvas(figure, plane, when, slider) {
  const [across, down, through] = plane.axes;
  const aspect = clamp((scene.size[across] * scene.spacing[across]) / (scene.size[down] * scene.spacing[down]), 0.2, 8);
  const canvas = figure.appendChild(document.createElement("canvas"));
  const longest = planes.length > 1 ? 440 : 800;
  Object.assign(canvas, { width: Math.round(longest * Math.min(aspect, 1)), height: Math.round(longest / Math.max(aspect, 1)), tabIndex: 0 });
  canvas.style.width = `${100 * Math.min(aspect, 1)}%`;
  canvas.setAttribute("aria-label", `${plane.name}, ${when}`);
  let held; // The place that a drag began on.
  canvas.onpointerdown = canvas.onpointermove = (event) => {
    if (event.buttons !== 1) return;
    const box = canvas.getBoundingClientRect();
    const y = (event.clientY - box.top) / box.height;
    const place = [inBox(across, (event.clientX - box.left) / box.width), inBox(down, plane.rises ? 1 - y : y)];
    held = event.type === "pointerdown" || !held ? place : held;
    if (!controls.pans.checked && !event.shiftKey) {
      return moveCursor([across, place[0] * scene.size[across]], [down, place[1] * scene.size[down]]);
    }
    [across, down].forEach((axis, side) => panTo(axis, middle[axis] + held[side] - place[side]));
    draw();
  };
  const scroll = (event, step) => {
    if (!step || scene.size[through] === 1) return;
    event.preventDefault();
    moveCursor([through, cursor[through] + step]);
  };
  canvas.onwheel = (event) => {
    if (!event.ctrlKey) return scroll(event, -Math.sign(event.deltaY));
    event.preventDefault();
    controls.zoom.valueAsNumber -= Math.sign(event.deltaY) / 4;
    centreOnCursor();
    draw();
  };
  canvas.onkeydown = (event) => scroll(event, { ArrowUp: 1, ArrowDown: -1, PageUp: 10, PageDown: -10 }[event.key]);
  views.push({ plane, when, canvas, slider });
}

// A lone plane has before and after side by side.
function addPlane(plane) {
  const through = plane.axes[2];
  const slider = Object.assign(document.createElement("input"), { type: "range", max: scene.size[through] - 1, hidden: scene.size[through] === 1 });
  slider.setAttribute("aria-label", `${plane.name} slice`);
  slider.oninput = () => moveCursor([through, slider.value]);
  let figure;
  for (const when of ["before", "after"]) {
    if (!figure || planes.length === 1) {
      figure = document.getElementById("views").appendChild(document.createElement("figure"));
      figure.append(Object.assign(document.createElement("figcaption"), { textContent: plane.name }), slider);
    }
    addCanvas(figure, plane, when, slider);
  }
}

async function start() {
  for (const element of document.querySelectorAll("script[data-volume]")) {
    const name = element.dataset.volume;
    volumes[name] = new (name === "shifts" ? Int16Array : Uint8Array)(await inflated(element.textContent));
  }
  for (const element of document.querySelectorAll("script[data-picture]")) {
    volumes[element.dataset.picture] = await decoded(element.textContent);
    colourful.add(element.dataset.picture);
  }
  // Magenta and green would hide a stain's own colours.
  if (colourful.size > 0) controls.mode.value = "checker";
  ["fixed", "moving"].forEach(addPresets);
  scene.structures?.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  scene.structures?.forEach(({ name }, n) => controls.structure.add(new Option(name, n)));
  planes.forEach(addPlane);
  document.getElementById("controls").onsubmit = (event) => event.preventDefault();
  document.getElementById("controls").oninput = (event) => {
    if (event.target.name === "share" && controls.mode.value !== "wipe") controls.mode.value = "blend";
    if (event.target.name === "structure" && controls.structure.value) {
      cursor.splice(0, 3, ...scene.structures[controls.structure.value].inside);
      controls.labels.checked = true;
    }
    if (["zoom", "structure"].includes(event.target.name)) centreOnCursor();
    draw();
  };
  setInterval(() => {
    flickerShowsMoving = !flickerShowsMoving;
    if (controls.mode.value === "flicker") draw();
  }, 500);
  draw();
}

const statusLine = document.getElementById("status");
start().then(
  () => statusLine.remove(),
  (error) => (statusLine.textContent = `This browser cannot show the images: ${error}`),
);
