// Draws what ViewerData.cxx puts in the page. Volumes have x fastest, and their axes run to the left, back and top.
"use strict";

const scene = JSON.parse(document.getElementById("scene").textContent);
const controls = document.getElementById("controls").elements;
const volumes = {};
const views = [];
const cursor = scene.size.map((count) => Math.floor(count / 2));
const middle = [0.5, 0.5, 0.5]; // Of what is in view, as shares of the box.
const colourful = new Set(); // Volumes with red, green and blue.
const fixedColour = [255, 64, 255];
const movingColour = [64, 255, 64];
let flickerShowsMoving = false;

// The axes run across, down (or up) and through the picture. Sides are left, right, top and bottom, as radiologists see them.
const planes = [
  { name: scene.size[2] > 1 ? "Axial" : "Image", axes: [0, 1, 2], rises: false, sides: "RLAP" },
  { name: "Coronal", axes: [0, 2, 1], rises: true, sides: "RLSI" },
  { name: "Sagittal", axes: [1, 2, 0], rises: true, sides: "APSI" },
].filter(({ axes }) => scene.size[axes[0]] > 1 && scene.size[axes[1]] > 1);

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

const zoom = () => 2 ** controls.zoom.valueAsNumber;

// From a share of a picture's side to a share of the box along that axis, and back.
const inBox = (axis, share) => middle[axis] + (share - 0.5) / zoom();
const inView = (axis, share) => 0.5 + (share - middle[axis]) * zoom();

// For each pixel along one side: the voxel before it, the one after it, and its share of the way.
function tapsAlong(axis, pixels, count, stride, isReversed) {
  return Array.from({ length: pixels }, (_, pixel) => {
    const place = clamp(inBox(axis, ((isReversed ? pixels - 1 - pixel : pixel) + 0.5) / pixels) * count - 0.5, 0, count - 1);
    const first = Math.floor(place);
    return [first * stride, Math.min(first + 1, count - 1) * stride, place - first];
  });
}

// The cursor's slice of a volume that covers the same box with any number of voxels, with a value for each pixel.
// `table` has what each byte stands for.
function sliceOf(view, values, { size = scene.size, components = 1, component = 0, blends = true, table } = {}) {
  const at = table ? (n) => table[values[n]] : (n) => values[n];
  const [across, down, through] = view.plane.axes;
  const steps = [components, components * size[0], components * size[0] * size[1]];
  const columns = tapsAlong(across, view.canvas.width, size[across], steps[across], false);
  const rows = tapsAlong(down, view.canvas.height, size[down], steps[down], view.plane.rises);
  const start = component + Math.floor(((cursor[through] + 0.5) / scene.size[through]) * size[through]) * steps[through];
  const slice = new Float32Array(columns.length * rows.length);
  let n = 0;
  for (const [top, bottom, y] of rows) {
    const [upper, lower, b] = [start + top, start + bottom, blends ? y : Math.round(y)];
    for (let column = 0; column < columns.length; ++column) {
      const taps = columns[column];
      const a = blends ? taps[2] : Math.round(taps[2]);
      slice[n++] =
        (1 - b) * ((1 - a) * at(upper + taps[0]) + a * at(upper + taps[1])) +
        b * ((1 - a) * at(lower + taps[0]) + a * at(lower + taps[1]));
    }
  }
  return slice;
}

// Red, green and blue, through that side's window.
function coloursOf(view, name, side) {
  const table = greysOf(side);
  if (!colourful.has(name)) return Array(3).fill(sliceOf(view, volumes[name], { table }));
  return [0, 1, 2].map((component) => sliceOf(view, volumes[name], { table, components: 4, component }));
}

function paintImages(view, pixels) {
  const fixed = coloursOf(view, "fixed", "fixed");
  const moving = coloursOf(view, view.when, "moving");
  const luminance = ([red, green, blue], n) => 0.2125 * red[n] + 0.7154 * green[n] + 0.0721 * blue[n];
  const { width } = view.canvas;
  const share = controls.share.value / 100;
  const square = Math.round(Math.max(width, view.canvas.height) / 10);
  const isColour = controls.mode.value === "colour";
  const shareAt = {
    blend: () => share,
    flicker: () => Number(flickerShowsMoving),
    wipe: (x) => Number(x >= (1 - share) * width),
    checker: (x, y) => (Math.floor(x / square) + Math.floor(y / square)) % 2,
  }[controls.mode.value];
  for (let n = 0; n < fixed[0].length; ++n) {
    const part = shareAt?.(n % width, Math.floor(n / width));
    for (let channel = 0; channel < 3; ++channel) {
      pixels[4 * n + channel] = isColour
        ? luminance(channel === 1 ? moving : fixed, n)
        : fixed[channel][n] + part * (moving[channel][n] - fixed[channel][n]);
    }
    pixels[4 * n + 3] = 255;
  }
}

function tint(pixels, n, colour, strength) {
  for (let channel = 0; channel < 3; ++channel) {
    pixels[4 * n + channel] += strength * (colour[channel] - pixels[4 * n + channel]);
  }
}

// Wherever a pixel's region differs from that of the next one across or down.
function paintBorders(view, pixels, regions, colour, strength) {
  const { width } = view.canvas;
  for (let n = 0; n + width < regions.length; ++n) {
    if (((n + 1) % width > 0 && regions[n] !== regions[n + 1]) || regions[n] !== regions[n + width]) {
      tint(pixels, n, colour, strength);
    }
  }
}

function paintJacobian(view, pixels) {
  const depths = sliceOf(view, volumes.jacobian, { size: scene.coarseSize });
  const nearest = sliceOf(view, volumes.jacobian, { size: scene.coarseSize, blends: false });
  depths.forEach((depth, n) => {
    const colour = nearest[n] === 0 ? [255, 255, 0] : depth < 128 ? [33, 102, 172] : [178, 24, 43];
    tint(pixels, n, [255, 255, 255], 0.5);
    tint(pixels, n, colour, nearest[n] === 0 ? 1 : Math.abs(depth - 128) / 127);
  });
}

function paintMisses(view, pixels) {
  sliceOf(view, volumes.misses, { size: scene.coarseSize }).forEach((miss, n) => {
    tint(pixels, n, [255, 255, 255], 0.5);
    tint(pixels, n, [255, 110, 0], miss / 255);
  });
}

// A square grid in the moving image, as it lies after the registration.
function paintGrid(view, pixels) {
  const { width, height } = view.canvas;
  view.plane.axes.slice(0, 2).forEach((axis, side) => {
    const scale = ((side === 0 ? width : view.plane.rises ? -height : height) / scene.size[axis]) * (zoom() / 16);
    const shifts = sliceOf(view, volumes.shifts, { size: scene.coarseSize, components: 3, component: axis });
    const cells = shifts.map((shift, n) => Math.floor(((side === 0 ? n % width : Math.floor(n / width)) + scale * shift) / 20));
    paintBorders(view, pixels, cells, [255, 200, 0], 0.7);
  });
}

function pixelOf(view, voxel) {
  const [across, down] = view.plane.axes;
  const [x, y] = [across, down].map((axis) => inView(axis, (voxel[axis] + 0.5) / scene.size[axis]));
  return [x * view.canvas.width, (view.plane.rises ? 1 - y : y) * view.canvas.height];
}

// Those whose fixed point is near the slice, each joined to where its partner lies.
function drawLandmarks(view, pen) {
  const through = view.plane.axes[2];
  scene.landmarks.fixed.forEach((point, n) => {
    if (Math.abs(point[through] - cursor[through]) > 2) return;
    const ends = [pixelOf(view, point), pixelOf(view, scene.landmarks[view.when][n])];
    pen.strokeStyle = "white";
    pen.stroke(new Path2D(`M${ends[0]} L${ends[1]}`));
    [fixedColour, movingColour].forEach((colour, side) => {
      pen.fillStyle = `rgb(${colour})`;
      pen.beginPath();
      pen.arc(...ends[side], 5 - 2 * side, 0, 2 * Math.PI);
      pen.fill();
    });
  });
}

function drawMarks(view, pen) {
  const { width, height } = view.canvas;
  const [x, y] = pixelOf(view, cursor);
  pen.strokeStyle = "rgb(80,200,255,0.7)";
  pen.stroke(new Path2D(`M0,${y} H${x - 8} M${x + 8},${y} H${width} M${x},0 V${y - 8} M${x},${y + 8} V${height}`));
  Object.assign(pen, { font: "bold 16px sans-serif", textBaseline: "middle", fillStyle: "white", strokeStyle: "black", lineWidth: 3 });
  const write = (text, align, ...place) => {
    pen.textAlign = align;
    pen.strokeText(text, ...place);
    pen.fillText(text, ...place);
  };
  write(view.when === "before" ? "Before" : "After", "left", 6, 14);
  const places = [[12, height / 2], [width - 12, height / 2], [width / 2, 14], [width / 2, height - 12]];
  places.forEach((place, side) => scene.hasSides && write(view.plane.sides[side], "center", ...place));
  pen.lineWidth = 1;
}

function drawView(view) {
  const pen = view.canvas.getContext("2d");
  const picture = pen.createImageData(view.canvas.width, view.canvas.height);
  paintImages(view, picture.data);
  if (view.when === "after" && controls.jacobian.checked) paintJacobian(view, picture.data);
  if (view.when === "after" && controls.misses?.checked) paintMisses(view, picture.data);
  if (view.when === "after" && controls.grid.checked) paintGrid(view, picture.data);
  if (controls.labels?.checked) {
    paintBorders(view, picture.data, sliceOf(view, volumes.fixedLabels, { blends: false }), fixedColour, 1);
    paintBorders(view, picture.data, sliceOf(view, volumes[view.when + "Labels"], { blends: false }), movingColour, 1);
  }
  pen.putImageData(picture, 0, 0);
  if (controls.landmarks?.checked) drawLandmarks(view, pen);
  drawMarks(view, pen);
  view.slider.value = cursor[view.plane.axes[2]];
}

function namesAtCursor() {
  const colour = volumes.fixedLabels?.[cursor[0] + scene.size[0] * (cursor[1] + scene.size[1] * cursor[2])];
  const isHere = (one) => one.colour === colour && cursor.every((at, axis) => one.low[axis] <= at && at <= one.high[axis]);
  return (scene.structures ?? []).filter(isHere).map(({ name }) => name);
}

function draw() {
  views.forEach(drawView);
  const place = scene.toWorld.map((row) => row[0] * cursor[0] + row[1] * cursor[1] + row[2] * cursor[2] + row[3]);
  controls.place.value = `Cursor: ${place.slice(0, scene.size[2] > 1 ? 3 : 2).map((x) => x.toFixed(1)).join(", ")} ${scene.unit}${scene.hasSides ? " in LPS" : ""}`;
  controls.named.value = namesAtCursor().length ? `in ${namesAtCursor().join(" or ")}` : "";
}
