// Plays the film of Film.html, with any tracks. A button with data-frame goes to that frame.
(() => {
  const TAIL = 20;
  const part = (id) => document.getElementById(id);
  const film = JSON.parse(part('film').textContent);
  const screen = part('screen');
  const pen = screen.getContext('2d');
  const frames = film.frames.map(({ number, picture, cells = [] }) => ({
    number,
    image: Object.assign(new Image(), { src: `data:image/jpeg;base64,${picture}` }),
    cells: new Map(cells.map(([id, parent, x, y, radius]) => [id, { parent, x, y, radius }])),
  }));

  async function draw() {
    const at = part('frame').valueAsNumber;
    const { number, image, cells } = frames[at];
    await image.decode();
    if (at !== part('frame').valueAsNumber) return;
    const zoom = 1024 / Math.max(image.width, image.height * film.aspect);
    screen.width = image.width * zoom;
    screen.height = image.height * zoom * film.aspect;
    pen.filter = `brightness(${2 ** part('brightness').valueAsNumber})`;
    pen.drawImage(image, 0, 0, screen.width, screen.height);
    pen.filter = 'none';
    pen.lineWidth = 2;
    pen.font = '16px system-ui';
    const place = (cell) => [cell.x * zoom / 10, cell.y * zoom * film.aspect / 10];
    const recent = frames.slice(Math.max(at - TAIL, 0), at + 1).reverse();
    const sightings = (id) => recent.map((frame) => frame.cells.get(id)).filter(Boolean).map(place);
    const stroke = (points, colour) => {
      pen.strokeStyle = colour;
      pen.beginPath();
      points.forEach((point) => pen.lineTo(...point));
      pen.stroke();
    };
    for (const [id, cell] of cells) {
      pen.fillStyle = `hsl(${id * 137.5} 90% 60%)`;
      if (part('tracks').checked) {
        const tail = sightings(id);
        stroke([tail.at(-1), ...sightings(cell.parent).slice(0, 1)], 'white');
        stroke(tail, pen.fillStyle);
        pen.beginPath();
        pen.arc(...place(cell), cell.radius * zoom / 10, 0, 2 * Math.PI);
        pen.stroke();
      }
      if (part('ids').checked) pen.fillText(id, ...place(cell));
    }
    part('number').textContent = `${film.noun} ${number} of ${film.last}`;
  }

  let timer = null;
  part('play').onclick = () => {
    timer = timer ? clearInterval(timer) : setInterval(() => {
      part('frame').value = (part('frame').valueAsNumber + 1) % frames.length;
      draw();
    }, 125);
    part('play').textContent = timer ? 'Pause' : 'Play';
  };
  part('frame').max = frames.length - 1;
  document.querySelectorAll('.controls input').forEach((input) => { input.oninput = draw; });
  document.querySelectorAll('[data-frame]').forEach((button) => {
    button.onclick = () => {
      part('frame').value = frames.findIndex(({ number }) => number === Number(button.dataset.frame));
      draw();
    };
  });
  draw();
})();
