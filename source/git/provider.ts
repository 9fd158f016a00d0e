// Git as a source of lost files. What it answers goes into the host facts, and the model is told only from those: so a bundle says the same.
import {justBefore, momentOf, type Copy, type Damage, type Observation, type OpenProvider, type Wanted} from '../files/provider.ts';
import {groupBy} from '../util/lists.ts';
import {asPath, isWithin, type Path} from '../util/paths.ts';
import {createBlobs, type Blobs} from './blobs.ts';
import {openCheckpoints} from './checkpoints.ts';
import {checkoutsOf, pathsBelow, tableBelow, targetsOf, type Checkout} from './checkouts.ts';
import {committedIn, exactTimes, noFiles, noteCommitted, withinLimit} from './committed-files.ts';
import {copyOf} from './copies.ts';
import {askEach, copyOfGitFacts, noteUnanswered, noteVersion, type GitFacts} from './facts.ts';
import {orReport} from './objects.ts';
import {gitFailure} from './scratch-repository.ts';
import {stagedVersions} from './staged-files.ts';
import type {LostVersion} from './staging.ts';
import {standInsFor} from './stand-ins.ts';
import {survey, type Met, type Sitting} from './survey.ts';
import type {Version} from './versions.ts';

type Question = Checkout & {wanted: Wanted[]};
type Share = ReturnType<Blobs['shareAmong']>;

const clockSlack = 1000;
const madeLater = 'this was committed after the loss, and no reflog shows the commit that was checked out then';

const reporter = (facts: GitFacts, questions: readonly Checkout[], what: string) => (cause: string) =>
  noteUnanswered(facts, questions.map(({damage}) => damage), what, cause);

/** Looks up each lost file in the commit that was checked out. */
async function findCommitted({store, context, facts, met}: Sitting, questions: readonly Question[], share: Share) {
  const {name} = store.repository;
  const exactly = exactTimes(context.timeline);
  const lost: LostVersion[] = [];
  const versions: Array<[Path, Version]> = [];
  for (const [commit, own] of groupBy(questions, question => question.commit ?? '')) {
    const report = reporter(facts, own, noFiles(name));
    const paths = pathsBelow(name, own.flatMap(({wanted}) => wanted.map(({path}) => path)));
    const listed = commit ? await store.files(commit, paths, report).catch((error: unknown) => {
      report(facts.failures[name] = gitFailure(error));
      return [];
    }) : [];
    const files = tableBelow(store.repository, listed.map(file => exactly(file)));
    const found = own.flatMap(question => {
      const {wanted, standIn, damage: {event}} = question;
      const held = wanted.filter(({how}) => how !== 'dropped').flatMap(({path}) => (files.get(path) ? [[path, files.get(path)!] as const] : []));
      if (!standIn && held.length > 0) noteCommitted(facts, question, held, report);
      for (const [path, {blob, conversion, changedAt: time}] of standIn ? held : []) {
        versions.push([path, {origin: 'clone', repository: standIn!.name, holder: commit, blob, conversion, time, doubt: standIn!.doubt, only: event.id}]);
      }

      for (const file of wanted) {
        const {blob: committed, changedAt: committedAt} = files.get(file.path) ?? {};
        const known = met.get(file.path) ?? [];
        const indexed = known.find(({origin}) => origin === 'index');
        if ((!standIn || standIn.isMain) && file.how !== 'dropped') lost.push({...file, head: commit, committed, committedAt, indexed});
        // A dropped commit says how the file stood when it last changed it, not when the line ended.
        const dated = known.map(version =>
          (version.origin === 'commit' && version.holder === commit ? {...version, time: committedAt ?? version.time} : version));
        met.set(file.path, dated);
        for (const version of dated) if (version.origin !== 'index') versions.push([file.path, version]);
      }

      return held.map(([, file]) => file);
    });
    share.want(found, report);
  }

  return {lost, versions};
}

/** Finds every version of the lost files of one repository, and takes their content. */
async function gather(sitting: Sitting, questions: readonly Question[], share: Share) {
  const {store, context, facts} = sitting;
  const {name} = store.repository;
  const {lost, versions} = await findCommitted(sitting, questions, share);
  const report = reporter(facts, questions, `The uncommitted files that ${name} may hold could not all be looked up`);
  versions.push(...await orReport(stagedVersions(store, lost, context, report), report) ?? []);

  const sizes = await store.resolve(versions.map(([, {blob}]) => blob), 'blob');
  const paths = pathsBelow(name, versions.filter(([, {conversion}]) => !conversion).map(([path]) => path));
  const converted = await orReport(store.conversions(questions[0]!.commit, paths), report);
  for (const [path, version] of versions) {
    const {blob, conversion = converted?.get(pathsBelow(name, [path])[0]!)} = version;
    noteVersion(facts, path, {...version, conversion, size: sizes.get(blob)?.size});
  }

  share.want(versions.map(([, {blob}]) => ({blob, size: sizes.get(blob)?.size})), report);
  await share.fetch(store);
}

export const openGitCopies: OpenProvider = context => {
  const {timeline, hostFacts} = context;
  const facts = context.gitFacts ?? copyOfGitFacts(hostFacts.git);
  const blobs = createBlobs(hostFacts.blobs);
  const checkpoints = openCheckpoints(context, facts, blobs);
  const met: Met = new Map();
  let checkouts: Checkout[] = [];

  async function ask<Asked extends Checkout>(all: readonly Asked[], job: (sitting: Sitting, own: Asked[], repositories: number) => Promise<void>) {
    const byRepository = groupBy(all, ({repository}) => repository);
    await askEach(byRepository, facts, async (store, own) => job({store, context, facts, met}, own, byRepository.size),
      (cause, own, {name}) => reporter(facts, own, noFiles(name))(cause));
  }

  function observationsOf(all: readonly Damage[]) {
    const committed = committedIn(facts);
    return all.flatMap(damage => {
      const {id, position} = damage.event;
      const moment = justBefore(position);
      const tracked = committed(damage).flatMap(({repository, files}): Observation[] => [
        {path: asPath(repository), says: 'tracked', isFolder: true, moment},
        ...files.among(targetsOf(damage)).map(([path]): Observation => ({path, says: 'tracked', moment})),
      ]);
      const seen = Object.entries(facts.seen[id] ?? {}).flatMap(([name, {says, time, blob}]): Observation[] => {
        const at = time === undefined ? moment : Math.min(momentOf(timeline, time), moment);
        const own = {path: asPath(name), says, blob, isFolder: false, moment: says === 'dropped' ? position : at};
        return says === 'staged' ? [{...own, says: 'dirty'}, own] : [own];
      });
      return [...tracked, ...seen];
    });
  }

  return {
    async observe(all) {
      const open = all.filter(({event: {id}, reaches}) => !facts.treesOf[id] && !facts.seen[id] && (reaches.length > 0 || facts.droppedTips[id]));
      checkouts = withinLimit([...open.flatMap(damage => checkoutsOf(damage, context)), ...await standInsFor(open, context, facts)], facts);
      await ask(checkouts, survey);
      await checkpoints.observe(open);
      return observationsOf(all);
    },

    async copies(wanted) {
      const byDamage = groupBy(wanted, ({damage}) => damage);
      const questions = checkouts.map(checkout =>
        ({...checkout, wanted: (byDamage.get(checkout.damage) ?? []).filter(({path}) => isWithin(path, checkout.repository.name))}));
      await ask(questions.filter(question => question.wanted.length > 0), async (sitting, own, count) => gather(sitting, own, blobs.shareAmong(count)));
      await checkpoints.gather(wanted);

      const committed = committedIn(facts);
      const ofCommits = [...byDamage].flatMap(([damage, own]) => committed(damage).flatMap(({commit: holder, repository, files}) =>
        own.flatMap(({path, how}): Copy[] => {
          const file = how === 'dropped' ? undefined : files.get(path);
          if (!file) return [];
          const {changedAt: time} = file;
          const doubt = (time ?? 0) > (damage.event.time ?? Infinity) + clockSlack ? madeLater : undefined;
          return [copyOf(path, {...file, origin: 'commit', repository, holder, time, doubt, only: damage.event.id}, blobs, 'committed')];
        })));
      const others = [...new Set(wanted.map(({path}) => path))].flatMap(path =>
        Object.values(facts.versions[path] ?? {}).map(version => copyOf(path, version, blobs, version.origin === 'clone' ? 'committed' : 'remnant')));
      return [...ofCommits, ...others];
    },

    hostFacts: () => ({git: facts, blobs: blobs.kept}),
  };
};
