// An event in the few words that its row has room for.
import {derive, type MaskedCase} from '../../case/masked-case.ts';
import {findProjects} from '../../incidents/projects.ts';
import type {Event} from '../../model/event.ts';
import type {Backups, FileChange} from '../../model/fact.ts';
import {groupBy} from '../../util/lists.ts';
import {relativeTo, resolvePath} from '../../util/paths.ts';
import {asPattern, clip} from '../../util/text.ts';
import {memoiseRecent} from '../memoise.ts';

// Deletions come first, so that they are never the part that is cut off.
const verbs = ['deletes', 'moves', 'writes', 'changes'] as const;

function verbOf(change: FileChange): (typeof verbs)[number] {
  if (change.type === 'patch' && change.movedTo) return 'moves';
  return change.type === 'delete' ? 'deletes' : change.type === 'write' ? 'writes' : 'changes';
}

/** Such as "deletes old.js; changes a.js, b.js". */
function changeWords(changes: readonly FileChange[], short: (path: string) => string) {
  const byVerb = groupBy(changes, verbOf);
  const name = (change: FileChange) => short(change.path) + (change.type === 'patch' && change.movedTo ? ` to ${short(change.movedTo)}` : '');
  return verbs.flatMap(verb => (byVerb.has(verb) ? `${verb} ${byVerb.get(verb)!.map(change => name(change)).join(', ')}` : [])).join('; ');
}

/** Such as "kept a copy of a.js, b.js; no copy of c.js". The agent's own names for its copies are hashes. */
function backupWords({backups}: Backups, project: string | undefined) {
  const byFate = groupBy(backups, ({name}) => (name ? 'kept a copy of' : 'no copy of'));
  return Array.from(byFate, ([fate, files]) => `${fate} ${files.map(({path}) => relativeTo(path, project) ?? path).join(', ')}`).sort().join('; ');
}

/** `isPath` says that its end is the telling part. Undefined where the event's own text says it best. */
function wordsOf(event: Event, project: string | undefined) {
  const short = (named: string) => relativeTo(resolvePath(named, event), project) ?? named;
  if (event.kind === 'notice') return {text: `${event.label}: ${event.files ? short(event.text) : event.text}`, isPath: false};
  if (event.kind === 'backup') return {text: backupWords(event, project), isPath: false};
  if (event.kind !== 'call') return undefined;
  const {command, changes = [], action, delegates, path, text} = event;
  if (command !== undefined) return undefined;
  if (changes.length > 0 && action !== 'write' && action !== 'edit') return {text: changeWords(changes, short), isPath: false};
  if (delegates) return {text: delegates, isPath: false};
  if (path !== undefined && path === text) return {text: short(path), isPath: true};
  return action === 'search' && project ? {text: text.replace(` in ${project}/`, ' in '), isPath: false} : undefined;
}

const longestProjectShown = 24;

/** A long folder would fill a command's row before the part that tells. It is cut like any text, since a command is never reworded. */
const withoutProject = (command: string, project = '') =>
  (project.length > longestProjectShown ? command.replace(new RegExp(`(?<![\\w/:.~-])${asPattern(project)}/(?=[\\w.])`, 'g'), '…/') : command);

// Masking sees far more than is shown, so the cut never falls inside a secret that it could have recognised.
const [maskedLength, shownLength] = [16_000, 400];

export function createStory(whole: MaskedCase) {
  const {projectAt, wordsAt} = derive(whole, clear => {
    const projectOf = findProjects(clear);
    return {
      projectAt: projectOf,
      wordsAt(position: number) {
        const {kind, action} = clear.timeline.entry(position);
        const event = kind === 'notice' || kind === 'backup' || (kind === 'call' && action !== 'shell') ? clear.timeline.event(position) : undefined;
        const words = event && wordsOf(event, projectOf(position));
        return words && {...words, text: clip(words.text.trim(), maskedLength)};
      },
    };
  });
  return {
    projectAt,
    /** Most rows of a frame were in the last one, and each is a record read and parsed. */
    lineAt: memoiseRecent(500, (position: number) => {
      const words = wordsAt(position);
      if (words) return {text: clip(words.text, shownLength).replace(/\s*\n\s*/g, ' '), isPath: words.isPath};
      const project = whole.timeline.is(position, 'command') ? projectAt(position) : undefined;
      return {text: withoutProject(whole.summary(position), project), isPath: false};
    }),
  };
}

export type Story = ReturnType<typeof createStory>;
