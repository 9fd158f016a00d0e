/** Works again only when an argument differs from the last call's. */
export function rememberLast<Arguments extends unknown[], Result>(work: (...values: Arguments) => Result) {
  let last: {values: Arguments; result: Result} | undefined;
  return (...values: Arguments) => {
    if (!last || values.some((value, index) => value !== last!.values[index])) last = {values, result: work(...values)};
    return last.result;
  };
}
