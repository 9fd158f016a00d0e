export type Regex = {test(text: string): boolean};

/** A user's expression runs on RE2, whose time is linear in the text. Required here, so that it is set up only when a user has one. */
export function linearRegex(source: string): Regex {
  const {RE2JS} = require('re2js') as typeof import('re2js');
  const compiled = RE2JS.compile(source);
  return {test: text => compiled.test(text)};
}

/** For the built-in rules, which are written not to backtrack. */
export const nativeRegex = (source: string): Regex =>
  (source.startsWith('(?i)') ? new RegExp(source.slice(4), 'i') : new RegExp(source));
