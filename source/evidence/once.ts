/** Makes a value the first time that it is asked for. */
export function once<T>(make: () => T) {
  let made: {value: T} | undefined;
  return () => (made ??= {value: make()}).value;
}

/** The same, for each key. */
export function oncePerKey<Key, T>(make: (key: Key) => T) {
  const made = new Map<Key, T>();
  return (key: Key) => {
    if (!made.has(key)) made.set(key, make(key));
    return made.get(key)!;
  };
}
