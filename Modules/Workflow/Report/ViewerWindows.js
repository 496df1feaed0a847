// The window and level of the fixed image and of the moving one.

// The level and the window, in Hounsfield units.
const presetsOfCT = { "Soft tissue": [40, 400], Lung: [-600, 1500], Bone: [400, 1800], Brain: [40, 80] };

// What each byte of that side's volumes stands for. Colours stand for themselves.
const levelsOf = (side) => scene.levels[side] ?? Array.from({ length: 256 }, (_, byte) => byte);

// From air to above water.
const isCT = (side) => levelsOf(side)[0] < -800 && levelsOf(side)[0] > -3200 && levelsOf(side)[255] > 0;

// Without the darkest 2% and the brightest 0.5%, and without the lowest value, which is often padding.
function wholeRangeOf(side) {
  const levels = levelsOf(side);
  if (!scene.levels[side]) return [127.5, 255];
  const bytes = volumes[side === "fixed" ? side : "after"].filter((byte, n) => n % 7 === 0 && byte > 0).sort();
  const [dark, high] = [0.02, 0.995].map((share) => levels[bytes[Math.floor(share * bytes.length)] ?? 255]);
  const low = dark < high ? dark : levels[0];
  return [(low + high) / 2, high - low];
}

function addPresets(side) {
  const presets = { "Whole range": wholeRangeOf(side), ...(isCT(side) ? presetsOfCT : {}) };
  const [menu, ...numbers] = ["Preset", "Level", "Window"].map((name) => controls[side + name]);
  Object.keys(presets).forEach((name) => menu.add(new Option(name)));
  menu.add(Object.assign(new Option("Custom"), { disabled: true }));
  menu.oninput = () => numbers.forEach((input, n) => (input.value = Number(presets[menu.value][n].toPrecision(5))));
  numbers.forEach((input) => (input.oninput = () => (menu.value = "Custom")));
  // Beside another kind of image, a CT's whole range leaves its soft tissue flat.
  menu.value = isCT(side) && !isCT(side === "fixed" ? "moving" : "fixed") ? "Soft tissue" : "Whole range";
  menu.oninput();
}

function greysOf(side) {
  const [level, width] = ["Level", "Window"].map((name) => controls[side + name].valueAsNumber);
  return Float32Array.from(levelsOf(side), (value) => 255 * clamp((value - level) / width + 0.5, 0, 1) || 0);
}
