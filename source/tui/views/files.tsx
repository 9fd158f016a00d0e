// Every file that the evidence knows, as a tree, beside the selected one's content.
import {derive} from '../../case/masked-case.ts';
import type {LostFile} from '../../model/loss.ts';
import type {KnownFile} from '../../recover/known-files.ts';
import {counted, withCommas} from '../../util/text.ts';
import {Cell, Rest, Words} from '../components/text.tsx';
import type {StoreData} from '../data.ts';
import {memoiseLast} from '../memoise.ts';
import type {FilesState} from '../state/files.ts';
import {prose, type Card} from '../text/card.ts';
import {joined, line, span} from '../text/line.ts';
import {fileCard, lossPosition, nowWords, type Shown} from './file-card.ts';
import {isFolded, type FileTree, type TreeNode} from './file-tree.ts';
import {oneAfterAnother, type Listing, type Row, type View} from './listing.ts';
import type {Lookup} from './lookup.ts';
import {gradeNames, gradeTones} from './words.ts';

export const treeRows = memoiseLast((tree: FileTree, filter: string, toggled: FilesState['toggled']) => tree.rows(filter, toggled));

export const idsBelow = (node: TreeNode) => derive(node, ({leaves}) => leaves.map(({id}) => id));

/** The version that was stepped to, or else the main one. */
export function shownOf(id: number, file: KnownFile, {chosen}: FilesState, versions: StoreData['versions']): Shown {
  const all = versions.get(id);
  const stepped = chosen.get(id);
  if (all && stepped !== undefined) return {file, version: all[stepped]!, all, index: stepped};
  const lostIn = file.main.loss?.event;
  const index = all?.findLastIndex(({loss}) => !file.main.loss || (loss !== undefined && loss.event === lostIn));
  return {file, version: file.main, all, index: index === -1 ? undefined : index};
}

const howWords = {deleted: 'deleted', cleaned: 'deleted', discarded: 'edits lost', overwritten: 'overwritten', dropped: 'dropped'};
const widthForHow = 70;
const deepestIndent = 8;
const mostListed = 100;

/** Dots, until its copy has been looked for. */
function gradeOf(lookup: Lookup, loss: LostFile, width = 0) {
  const copy = lookup.copyOf(loss);
  return span((copy ? gradeNames[copy.grade] : '…').padEnd(width), copy ? gradeTones[copy.grade] : 'faint');
}

function FileColumns({lookup, shown: {file, all, index}, isChosen, width}: {lookup: Lookup; shown: Shown; isChosen: boolean; width: number}) {
  const {loss} = file.main;
  const isOnDisk = file.isOnDisk();
  const compared = loss && !isChosen ? lookup.copyOf(loss)?.now : undefined;
  const presence = isOnDisk ? span('on disk', 'faint') : isOnDisk === false && span('missing', loss ? 'bad' : 'warning');
  const now = nowWords[compared ?? 'unknown'] ?? presence;
  const prospect = isChosen ? span(`v${index! + 1} of ${all!.length}`, 'accent') : loss && gradeOf(lookup, loss);
  return (
    <>
      {(width >= widthForHow || !now) && file.how && <Cell width={11} text={span(howWords[file.how], 'faint')}/>}
      {now && <Cell width={12} text={now}/>}
      <Cell width={8} text={prospect}/>
    </>
  );
}

function folderCard(lookup: Lookup, node: TreeNode): Card {
  const {count, first} = derive(node, ({leaves, namesAbove}) => ({
    count: leaves.length,
    first: leaves.slice(0, mostListed).map(({file, names}) => ({loss: file.main.loss, path: names.slice(namesAbove).join('/')})),
  }));
  return {
    title: joined([span(node.name, 'strong'), counted(count, 'file')]),
    corner: line(span('R restores these', 'faint')),
    lead: prose(...first.map(({path, loss}) => line(loss && gradeOf(lookup, loss, 9), path)), count > mostListed && `and ${counted(count - mostListed, 'other')}`),
  };
}

type Known = {lookup: Lookup; files: FilesState; versions: StoreData['versions']; cardOf(id: number): Card};

function nodeRow({lookup, files, versions, cardOf}: Known, node: TreeNode): Row {
  const {id, file, name, depth} = node;
  const shown = file && shownOf(id, file, files, versions);
  return {
    node,
    opens: file ? 'card' : 'folder',
    // The step that lost the version on show, or else the one that it comes from.
    get position() {
      return shown && (lossPosition(lookup, shown.version) ?? shown.all?.[shown.index ?? -1]?.origin?.position);
    },
    copy: file && (() => ({what: 'the path', text: file.path})),
    card: () => (file ? cardOf(id) : folderCard(lookup, node)),
    columns({width}) {
      const {count, marked} = derive(node, ({leaves}, ids) =>
        ({count: leaves.length, marked: ids.size === 0 ? 0 : leaves.filter(leaf => ids.has(leaf.id)).length}), files.marked);
      const arrow = file ? '' : (isFolded(node, files.toggled) ? '▸' : '▾');
      const indent = 2 * Math.min(depth, deepestIndent);
      return (
        <>
          <Cell width={indent + 2} text={line(span(marked === 0 ? ' ' : (marked === count ? '*' : '+'), 'accent'), span(arrow.padStart(indent + 1), 'faint'))}/>
          <Rest text={span(name, depth === 0 ? 'strong' : (file ? 'plain' : 'accent'))} keep="end"/>
          {shown
            ? <FileColumns lookup={lookup} shown={shown} isChosen={files.chosen.has(id)} width={width}/>
            : <Words text={span(withCommas(count), 'faint')}/>}
        </>
      );
    },
  };
}

const waiting: Listing = {...oneAfterAnother(), empty: {title: line('Listing the files…'), lead: prose('This waits until the losses are worked out.')}};

const listingOf = memoiseLast((lookup: Lookup, tree: FileTree, files: FilesState, versions: StoreData['versions']): Listing => {
  const rows = treeRows(tree, files.filter, files.toggled);
  // Rebuilding a version and comparing it take longer than a frame should.
  const cardOf = memoiseLast((id: number) => fileCard(lookup, shownOf(id, tree.fileOf(id)!, files, versions), files.comparison));
  return {
    length: rows.length,
    at: index => nodeRow({lookup, files, versions, cardOf}, rows.at(index)),
    empty: files.filter
      ? {title: line('No file has that in its path'), lead: prose('Press esc for all files. In view 2, / searches commands and their output too.')}
      : {title: line('No files'), lead: prose('No step in the record names a file.')},
  };
});

export const filesView: View<'files'> = {
  name: 'files',
  listShare: 0.4,
  beside: {from: 120, listShare: 0.4},
  listing: ({lookup, evidence: {files}, state, data}) => (files ? listingOf(lookup, files, state.files, data.versions) : waiting),
};
