// What the property tests share. scripts/fuzz.js lengthens them and varies their seed.
import fc from 'fast-check';
import {test} from 'vitest';

const seed = Number(process.env.FUZZ_SEED ?? 1);
const times = Number(process.env.FUZZ_TIMES ?? 1);

/** The options of `fc.assert`, for a test that does more than one property. */
export const seeded = runs => ({seed, numRuns: Math.ceil(runs * times)});

/** A test that `holds` neither throws nor hangs for `runs` inputs. */
export const property = (name, runs, arbitraries, holds) => test(name, async () => {
  await fc.assert(fc.asyncProperty(...arbitraries, async (...input) => {
    await holds(...input);
  }), {...seeded(runs), timeout: 60_000});
}, 120_000 * Math.ceil(times));

/** Any run of a grammar's own pieces, which reaches deeper than random characters do. */
export const soup = (pieces, maxLength = 30) =>
  fc.array(fc.constantFrom(...pieces), {maxLength, size: 'max'}).map(parts => parts.join(''));

/** A well-formed value as JSON, with one member, at any depth, replaced. */
export const altered = (...values) => fc.constantFrom(...values).chain(original => {
  let members = 0;
  JSON.stringify(original, (_, member) => (members++, member));
  return fc.tuple(fc.nat(members - 1), fc.jsonValue({maxDepth: 2})).map(([position, value]) => {
    let seen = 0;
    return JSON.stringify(original, (_, member) => (seen++ === position ? value : member));
  });
});

const splice = fc.tuple(fc.noBias(fc.nat()), fc.nat(4), fc.oneof(fc.uint8Array({maxLength: 4}), soup([...'{}[]",:\\\n\r\0 0-'], 3)));

/** Ways to damage bytes, each a function that cuts a few out and puts a few in. */
export const damage = fc.array(splice, {minLength: 1, maxLength: 3}).map(splices => Object.assign(
  original => splices.reduce((bytes, [position, cut, added]) => {
    const at = position % (bytes.length + 1);
    return Buffer.concat([bytes.subarray(0, at), Buffer.from(added), bytes.subarray(at + cut)]);
  }, Buffer.from(original)),
  {[fc.toStringMethod]: () => fc.stringify(splices)},
));

/** What `work` gives, or undefined if it throws one of the errors that are meant for bad input. */
export async function unlessRefused(work, ...refusals) {
  try {
    return await work();
  } catch (error) {
    if (!refusals.some(refusal => error instanceof refusal)) throw error;
  }
}
