import {diskWarning, refuseInsideBundle} from '../../bundle/seal/output/destination.ts';
import {derive, inClear} from '../../case/masked-case.ts';
import {nextPlacesAfter} from '../../recover/next-places.ts';
import {pickFiles, savedFiles} from '../../recover/pick-files.ts';
import {checkNewFolder, restoreFiles} from '../../recover/restore.ts';
import {notesInScope} from '../../report/notes.ts';
import {recoverListing, recoverListingText} from '../../report/recover-listing.ts';
import {defineCommand} from '../command.ts';
import {caseRequest, evidenceFlags, notesFlag, notesSoFar, warnOfBundles, withCase} from '../evidence-flags.ts';
import {confirmation, print, printJson, withProgress, yesFlag} from '../output.ts';

export default defineCommand({
  usage: 'depose-tui recover [evidence] [--json] [--out DIR] [--at EVENT] [--path GLOB]',
  about: 'Lists the lost files that can be got back, each as it was just before the loss, and commands that rescue lost commits.\n'
    + 'It writes nothing without --out, and runs no command.',
  flags: {
    out: {value: 'DIR', help: 'Write the files below this new folder, each under its original path'},
    at: {value: 'EVENT', help: 'Every file as it was just before this event'},
    path: {value: 'GLOB', repeatable: true, help: 'These files, whether or not they were lost'},
    ...yesFlag,
    json: {help: 'Print JSON'},
    ...notesFlag,
    ...evidenceFlags,
  },
  examples: ['depose-tui recover --demo', 'depose-tui recover --demo --out restored', 'depose-tui recover --demo --path \'*.py\' --json'],
  async run(paths, flags) {
    const {out, at, path: patterns} = flags;
    if (out) checkNewFolder(out);
    const ownNotes = await notesSoFar(flags.notes);
    return withCase({...await caseRequest(paths, flags), onlyFiles: at === undefined ? patterns : undefined}, async opened => {
      if (out) refuseInsideBundle(out, inClear(opened).bundles.map(({path}) => path));
      await warnOfBundles(opened);
      const isPicked = at !== undefined || patterns.length > 0;
      const notes = await notesInScope(opened, ownNotes);
      const data = await withProgress(async onProgress => {
        const recovery = await opened.recovery();
        const saved = await savedFiles(inClear(opened), inClear(recovery), {at, patterns});
        const files = derive(opened, pickFiles, recovery, {at, patterns, saved});
        const warning = out && await diskWarning(inClear(opened), {form: 'folder', path: out});
        if (warning) await confirmation(flags)?.(warning);
        const gitBundles = out && !isPicked ? await inClear(opened).gitBundles() : [];
        const restored = out ? await restoreFiles(files.map(file => inClear(file)), out, {onProgress}, gitBundles) : undefined;
        const {commits, incomplete} = isPicked ? {commits: [], incomplete: []} : recovery;
        const nextPlaces = isPicked ? [] : derive(recovery, nextPlacesAfter);
        return recoverListing(opened, {files, commits, incomplete, nextPlaces, gaps: recovery.gaps, notes, restored, notices: warning ? [warning] : []});
      }, 'Working out the losses');
      await (flags.json ? printJson(data) : print(recoverListingText(data, isPicked)));
    });
  },
});
