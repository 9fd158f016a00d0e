export type Place = {cursor: number; top: number};

/** How many rows there are, and how many of them fit on the screen. */
export type Bounds = {total: number; height: number};

export type Motion = {lines: number} | {pages: number} | {to: number};

export const clamp = (value: number, least: number, most: number) => Math.max(least, Math.min(value, most));

const distance = (motion: {lines: number} | {pages: number}, height: number) =>
  ('lines' in motion ? motion.lines : Math.sign(motion.pages) * Math.max(1, Math.floor(Math.abs(motion.pages) * height)));

/** The place with its cursor on a row and in view, whatever has happened to the list or the window. */
export function settle(place: Place, {total, height}: Bounds): Place {
  const cursor = clamp(place.cursor, 0, total - 1);
  // A row or two stay in sight on either side.
  const margin = Math.min(2, Math.floor(height / 5));
  return {cursor, top: clamp(clamp(place.top, cursor - height + 1 + margin, cursor - margin), 0, total - height)};
}

/** A jump to a row that is out of sight centres it, so that what came before and after shows too. */
export function moveCursor(place: Place, motion: Motion, bounds: Bounds): Place {
  const {cursor, top} = settle(place, bounds);
  if ('to' in motion) {
    const to = clamp(motion.to, 0, bounds.total - 1);
    return settle({cursor: to, top: to >= top && to < top + bounds.height ? top : to - Math.floor(bounds.height / 2)}, bounds);
  }

  const by = distance(motion, bounds.height);
  return settle({cursor: cursor + by, top: 'pages' in motion ? top + by : top}, bounds);
}

export function scroll(top: number, motion: Motion, {total, height}: Bounds) {
  const within = (value: number) => clamp(value, 0, total - height);
  return within('to' in motion ? motion.to : within(top) + distance(motion, height));
}
