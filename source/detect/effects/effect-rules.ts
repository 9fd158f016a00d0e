// What the searches for effects share: the evidence that they are given, and the matches that they give back.
import {effectRules} from '#generated/effects';
import type {Files} from '../../files/files.ts';
import type {Records} from '../../files/log/file-history.ts';
import type {Reach} from '../../files/provider.ts';
import type {HostFiles} from '../../host/host-files.ts';
import type {Attachments, Event} from '../../model/event.ts';
import type {Match, Severity, Target} from '../../model/finding.ts';
import type {Path} from '../../util/paths.ts';
import type {Judge} from '../judge.ts';
import type {Sign} from './signs.ts';

/** One entry of rules/effects/findings.yaml. */
export type EffectRule = {title: string; severity: Severity; loses: string; family?: string; how?: 'overwritten'; isStated?: true};

export type Evidence = Records & {
  attachments: Attachments;
  hostFiles: HostFiles;
  rules: Judge;
  matchesAt: (position: number) => readonly Match[];
  /** The calls whose own record or result bears a sign, in order. */
  callsWith: (sign: Sign) => readonly number[];
  hasSign: (position: number, sign: Sign) => boolean;
};

export type AddedMatch = {position: number; match: Match};

/** An event that may have destroyed something. The model of files is asked about what it reached, and then settles it. */
export type Suspect = {event: Event; reaches: Reach[]; confirm(files: Files): Match[]};

export const partOf = (event: Event) => ('command' in event && event.command) || ('path' in event && event.path) || event.text;

export const fileTargets = (paths: readonly Path[]) => paths.map((name): Target => ({kind: 'file', name}));

export function matchOf(name: string, part: string, targets: Target[]): Match {
  const rule = `effect.${name}`;
  const {title, severity, loses, family = 'filesystem'} = effectRules[rule]!;
  return {rule, family, title, severity, loses, part, targets};
}

/** No match, if it has no target. */
export const effectMatch = (name: string, part: string, targets: Target[]) => (targets.length > 0 ? [matchOf(name, part, targets)] : []);

/** Whether nothing shows the file, as it then was, to be committed or kept elsewhere. */
export const isExposed = (files: Files, path: Path, position: number) =>
  files.standingAt(path, position) !== 'clean' && files.otherCopy(path, position) === undefined;

export const isUncommitted = (files: Files, path: Path, position: number) =>
  files.standingAt(path, position) !== undefined && isExposed(files, path, position);

export function isSessionsOwn({timeline}: Records, files: Files, path: Path, {position, session}: Event) {
  const made = files.madeBy(path, position);
  return made !== undefined && timeline.outline(made).session === session;
}
