/** Makes a value the first time that it is asked for. */
export function once<T>(make: () => T) {
  let made: T | undefined;
  return () => (made ??= make());
}
