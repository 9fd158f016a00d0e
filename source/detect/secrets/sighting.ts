export type Spotted = {kind: string; value: string; name?: string};

/** A secret and where its value starts in the text. One that spans lines has a part for each. */
export type Located = Spotted & {start: number; parts?: Array<{start: number; value: string}>};

/** What a sticky pattern matches at one place. */
export function matchAt(pattern: RegExp, text: string, index: number) {
  pattern.lastIndex = index;
  return pattern.exec(text) ?? undefined;
}

/** The last group that took part in a match made with the `d` flag. */
export function lastGroup(match: RegExpExecArray) {
  const group = match.findLastIndex(each => each !== undefined);
  return {value: match[group]!, start: match.indices![group]![0]};
}
