/** How many items pass a test that holds for the first of them and then never again. It takes logarithmic time. */
export function partitionPoint<T>(items: ArrayLike<T>, holds: (item: T) => boolean) {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(items[middle]!)) low = middle + 1;
    else high = middle;
  }

  return low;
}

/** The first items, without asking for more of them. */
export function take<T>(items: Iterable<T>, count: number) {
  const taken: T[] = [];
  for (const item of items) if (taken.push(item) === count) break;
  return taken;
}

export function sumOf<T>(items: Iterable<T>, valueOf: (item: T) => number) {
  let sum = 0;
  for (const item of items) sum += valueOf(item);
  return sum;
}

/** `flatMap`, which Node 20 runs several times slower than this loop. For code that runs for every event or path. */
export function concatMap<T, Item>(items: Iterable<T>, listOf: (item: T) => readonly Item[]) {
  const all: Item[] = [];
  for (const item of items) for (const each of listOf(item)) all.push(each);
  return all;
}

export const totalBytes = (items: Iterable<{bytes: number}>) => sumOf(items, ({bytes}) => bytes);

/** `Map.groupBy`, which Node 20 lacks. Items with no key are left out. */
export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key | undefined) {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key !== undefined) addTo(groups, key, item);
  }

  return groups;
}

export const includesSorted = (ascending: ArrayLike<number>, wanted: number) =>
  ascending[partitionPoint(ascending, each => each < wanted)] === wanted;

/** Adds an item to the list under a key. */
export function addTo<Key, T>(lists: Map<Key, T[]>, key: Key, item: T) {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}
