// Which nameless blob was which file. Git keeps whatever was staged, so a staged file is among them: the question is only which.
import {sha256Hex} from '#sha256';
import type {Measures} from '../files/provider.ts';
import {baseName, type Path} from '../util/paths.ts';

/** `names` are the paths that a dangling tree gives it. */
export type Candidate = {id: string; bytes: Buffer; written?: number; names: readonly Path[]};

export type Sought = {
  path: Path;
  /** The evidence shows that this version was staged. */
  isStaged: boolean;
  measures: readonly Measures[];
  /** Its committed version. */
  known?: Buffer;
  /** When the commit that was checked out was made. */
  since: number;
  /** When the log shows it being staged, if that was only once. */
  stagedAt?: number;
};

type Naming = {candidate: Candidate; isProved: boolean};

const leastShared = 0.5;
const shortestStem = 4;
/** A pack or an archive keeps whole seconds, and a copy of a home gives every file the time of copying. */
const sameMoment = 1000;

function newlinesIn(bytes: Buffer) {
  let count = 0;
  for (let at = bytes.indexOf(10); at >= 0; at = bytes.indexOf(10, at + 1)) count++;
  return count;
}

function fits({bytes}: Candidate, {size, lines, sha256}: Measures) {
  if ((size !== undefined && size !== bytes.length) || (sha256 !== undefined && sha256 !== sha256Hex(bytes))) return false;
  // Git counts a last line that has no end, and `wc` does not.
  return lines === undefined || lines === newlinesIn(bytes) || (bytes.at(-1) !== 10 && lines === newlinesIn(bytes) + 1);
}

export const isMeasured = ({size, lines, sha256}: Measures) => (size ?? lines ?? sha256) !== undefined;

const split = new WeakMap<Buffer, Set<string>>();

function linesOf(bytes: Buffer) {
  if (!split.has(bytes)) split.set(bytes, new Set(bytes.toString('latin1').split('\n').map(line => line.trim()).filter(line => /\w/.test(line))));
  return split.get(bytes)!;
}

/** It shares half its lines with the committed version, or the other way round. A new file can only be known by its name. */
function likenessTo({path, known}: Sought) {
  const stem = baseName(path).replace(/(?<=.)\..*/s, '').toLowerCase();
  const old = known && linesOf(known);
  return ({bytes, names}: Candidate) => {
    if (names.length > 0) return names.includes(path);
    if (!old?.size) return stem.length >= shortestStem && bytes.toString('latin1').toLowerCase().includes(stem);
    const own = linesOf(bytes);
    return own.size > 0 && [...own].filter(line => old.has(line)).length >= leastShared * Math.min(own.size, old.size);
  };
}

/** `rivals` are the nameless blobs that fit too, and were stored no earlier. */
function name(sought: Sought, candidates: readonly Candidate[]): (Naming & {rivals?: Candidate[]}) | undefined {
  const {path, isStaged, measures, known, stagedAt = Infinity} = sought;
  const fitting = candidates.filter(each => (each.names.length === 0 || each.names.includes(path)) && measures.every(some => fits(each, some)));
  const alike = fitting.filter(likenessTo(sought));
  // A count of lines can fit by chance, so a file with a committed version must also resemble that.
  if (fitting.length === 1 && measures.some(isMeasured) && (alike.length > 0 || !known)) return {candidate: fitting[0]!, isProved: isStaged};
  const [candidate] = alike;
  if (!candidate) return isStaged && fitting.length === 1 ? {candidate: fitting[0]!, isProved: false} : undefined;
  const rivals = fitting.filter(each => each !== candidate && (each.written ?? Infinity) >= (candidate.written ?? 0) - sameMoment);
  // What one `git add` stored beside it is other files, not a later version.
  const isOfThatAdd = known !== undefined && Math.abs((candidate.written ?? 0) - stagedAt) <= 2 * sameMoment;
  return {candidate, isProved: isStaged && !rivals.some(each => alike.includes(each)), rivals: isOfThatAdd ? rivals.filter(({written = Infinity}) => written > stagedAt + sameMoment) : rivals};
}

function nameEach(sought: readonly Sought[], candidates: readonly Candidate[]) {
  const namings = sought.map(each => name(each, candidates));
  return namings.map((naming, index): Naming | undefined => {
    if (!naming) return undefined;
    const {candidate, isProved, rivals = []} = naming;
    const others = namings.filter((_, at) => sought[at]!.isStaged && sought[at]!.path !== sought[index]!.path);
    // Shared lines count for more than a name that occurs in the text.
    const isContested = candidate.names.length === 0 && namings.some((other, at) =>
      others.includes(other) && other?.isProved && other.candidate === candidate && (sought[at]!.known ?? !sought[index]!.known));
    // A blob that is like another committed file is a version of that, whether or not it was the last.
    const ofCommitted = namings.filter((other, at) => !sought[at]!.isStaged && sought[at]!.known && other && rivals.includes(other.candidate));
    const claimants = [...others.filter(other => !other || other.candidate === candidate || rivals.includes(other.candidate)), ...ofCommitted];
    return {candidate, isProved: isProved && !isContested && rivals.length <= claimants.length};
  });
}

/** What kind of file a text is, by lines that only one kind has. The first that fits counts. */
const kinds: Array<[ending: RegExp, text: RegExp]> = [
  [/\.(?:json|ipynb)$/, /^(?:\[\s*)?\{\s*"[^"\n]{1,200}" ?:/],
  [/\.(?:html?|xml|svg)$/, /^<(?:!doctype|html|\?xml|svg)/i],
  [/\.(?:ba|z)?sh$/, /^#!\S{1,30}(?: |\/)(?:ba|z)?sh\b/],
  [/\.(?:md|markdown|txt)$/, /^```/m],
  [/\.pyi?$/, /^(?:(?:async )?def|class) \w.{0,200}:\r?$/m],
  [/\.go$/, /^func [\w(].{0,200}\{\r?$/m],
  [/\.rs$/, /^(?:pub )?(?:async )?fn \w/m],
  [/\.[cm]?[jt]sx?$/, /^(?:export (?:default|const|function|async|class) |(?:async )?function \w+\(|import .{1,200} from ['"]|module\.exports)/m],
  [/\.sql$/, /^(?:select .{1,200} from|create table|alter table|insert into) \w.{0,500};\r?$/im],
  [/\.csv$/, /^(?:\w[\w ]{0,50},){2,50}\w[\w ]{0,50}\r?\n[^\n]{0,500},/],
  [/\.(?:md|markdown|txt)$/, /^# \w[^\n]{0,200}\n(?![^]*[=;{])/],
];

const charactersRead = 4000;

/** The endings that a file with these bytes can have, where they tell. */
function endingsFor(bytes: Buffer) {
  const start = bytes.toString('latin1', 0, charactersRead);
  return kinds.find(([, text]) => text.test(start))?.[0];
}

/**
 * The one new file that is left has the one blob that is left, if that was stored since the last commit and is like no other file.
 * So has each of several, if there are as many blobs and only one is of its kind, such as Python.
 */
function byElimination(file: Sought, staged: readonly Sought[], all: readonly Sought[], left: readonly Candidate[]) {
  const recent = left.filter(({written = Infinity}) => written >= file.since);
  if (file.known || recent.length !== staged.length) return undefined;
  const mayBe = ({bytes}: Candidate, {path}: Sought) => !baseName(path).includes('.') || endingsFor(bytes)?.test(path) !== false;
  const ofKind = staged.length === 1 ? recent : recent.filter(({bytes}) => endingsFor(bytes)?.test(file.path));
  const [only] = ofKind;
  if (!only || ofKind.length > 1 || only.names.length > 0 || staged.some(other => other !== file && mayBe(only, other))) return undefined;
  const isAnothers = all.some(other => other.path !== file.path && likenessTo(other)(only));
  return !isAnothers && file.measures.every(some => fits(only, some)) ? only : undefined;
}

/**
 * A blob is proved to be a staged file if it alone fits the file's recorded size or lines. So is the newest that a tree names so or that
 * resembles the file, if other staged files account for the newer blobs. Anything else is a guess. Give the candidates newest first.
 */
export function nameBlobs(sought: readonly Sought[], candidates: readonly Candidate[]) {
  const namings = new Map<Sought, Naming | undefined>();
  const open = () => sought.filter(each => !namings.get(each)?.isProved);
  function left() {
    const taken = new Set([...namings.values()].map(naming => naming?.isProved && naming.candidate));
    return candidates.filter(candidate => !taken.has(candidate));
  }

  // What the first round proves leaves fewer blobs to choose from.
  for (let round = 0; round < 2; round++) {
    const files = open();
    for (const [index, naming] of nameEach(files, left()).entries()) namings.set(files[index]!, naming);
  }

  // The second round takes the one that is of no telling kind.
  for (let round = 0; round < 2; round++) {
    const [staged, rest] = [open().filter(({isStaged}) => isStaged), left()];
    for (const file of staged) {
      const only = byElimination(file, staged, sought, rest);
      if (only) namings.set(file, {candidate: only, isProved: true});
    }
  }

  return sought.map(each => namings.get(each));
}
