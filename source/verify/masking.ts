/** Given all the text of a result, makes the function that hides its secrets. */
export type MaskerFor = (text: string) => Promise<(text: string) => string>;

/** A copy of plain data with its secrets hidden. An envelope's payload goes whole, since base64 would carry them past the masker. */
export async function masked<T>(data: T, maskerFor: MaskerFor | undefined) {
  if (!maskerFor) return data;
  const strings: string[] = [];
  const json = JSON.stringify(data, function (this: object, key, value: unknown) {
    if (key === 'payload' && 'payloadType' in this) return '[masked]';
    if (typeof value === 'string') strings.push(`${key}: ${value}`);
    return value;
  });
  const mask = await maskerFor(strings.join('\n'));
  return JSON.parse(json, (_, value: unknown) => (typeof value === 'string' ? mask(value) : value)) as T;
}
