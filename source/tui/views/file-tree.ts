// The files as two trees, the lost and the rest, and the rows that these come to. Paths are in clear here, so it is used through `derive`.
import type {ProjectAt} from '../../incidents/projects.ts';
import type {Finding} from '../../model/finding.ts';
import type {KnownFile} from '../../recover/known-files.ts';
import {groupBy} from '../../util/lists.ts';
import {oncePerKey} from '../../util/once.ts';
import {foldersAbove, namesOf, relativeTo} from '../../util/paths.ts';
import {withCommas} from '../../util/text.ts';
import type {FilesState} from '../state/files.ts';

/** A file, or else a folder or one of the two headings. `leaves` are the files at or below it. */
export type TreeNode = {
  id: number;
  name: string;
  depth: number;
  file?: KnownFile;
  children: TreeNode[];
  leaves: Leaf[];
  /** How many of its leaves' names lead to it. */
  namesAbove?: number;
  startsFolded?: boolean;
};
type Leaf = {id: number; file: KnownFile; names: string[]; lowerCase: string; urgency: number};

let ids = 0;
/** A number that stays when the evidence is read again, and that masking cannot make the same as another. */
const idOf = oncePerKey<string, number>(() => ids++);

/** A tree of more files than this opens with its top folders alone. */
const mostUnfolded = 200;
/** A tree is made for each letter that is typed, and the first letter fits nearly every file. Lost files are never left out. */
const mostFound = 2000;

const byName = (a: TreeNode, b: TreeNode) => (a.name < b.name ? -1 : 1);

/** A folder that holds only another is one row with it. The folder with the most urgent loss comes first, and files come last. */
function nodesOf(leaves: readonly Leaf[], from: number, {key, depth}: {key: string; depth: number}, startsFolded: boolean): TreeNode[] {
  const folders = [...groupBy(leaves, ({names}) => (names.length > from + 1 ? names[from] : undefined)).values()].map(inside => {
    const {names} = inside[0]!;
    let to = from + 1;
    while (inside.every(leaf => leaf.names.length > to + 1 && leaf.names[to] === names[to])) to++;
    const name = `${names.slice(from, to).join('/')}/`;
    const children = nodesOf(inside, to, {key: key + name, depth: depth + 1}, startsFolded);
    return {id: idOf(key + name), name, depth, children, leaves: inside, namesAbove: to, startsFolded: startsFolded && inside.length > 1 && inside.length < leaves.length};
  });
  const files = leaves.filter(({names}) => names.length === from + 1)
    .map(leaf => ({id: leaf.id, name: leaf.names[from]!, depth, file: leaf.file, children: [], leaves: [leaf]}));
  return [...folders.sort((a, b) => a.leaves[0]!.urgency - b.leaves[0]!.urgency || byName(a, b)), ...files.sort(byName)];
}

function heading(name: string, leaves: Leaf[], startsFolded: boolean): TreeNode[] {
  return leaves.length === 0 ? [] : [{id: idOf(name), name, depth: 0, leaves, children: nodesOf(leaves, 0, {key: name, depth: 1}, startsFolded)}];
}

function treeOf(leaves: readonly Leaf[], {isFiltered}: {isFiltered: boolean}) {
  const [lost, others] = [leaves.filter(({file}) => file.main.loss), leaves.filter(({file}) => !file.main.loss)];
  const rest = isFiltered && others.length > mostFound
    ? heading(`Other files: the first of ${withCommas(others.length)}`, others.slice(0, mostFound), false)
    : heading('Other files', others, !isFiltered && others.length > mostUnfolded);
  return [...heading('Lost or overwritten', lost, false), ...rest];
}

function flatten(nodes: readonly TreeNode[], isFolded: (node: TreeNode) => boolean, rows: TreeNode[] = []) {
  for (const node of nodes) {
    rows.push(node);
    if (!isFolded(node)) flatten(node.children, isFolded, rows);
  }

  return rows;
}

export const isFolded = ({id, startsFolded = false}: TreeNode, toggled: FilesState['toggled']) => startsFolded !== toggled.has(id);

export function createFileTree(files: readonly KnownFile[], findings: readonly Finding[], projectAt: ProjectAt) {
  const urgency = new Map(findings.map(({event}, index) => [event, index]));
  const leaves = files.map((file): Leaf => {
    const {path, position, lostIn} = file;
    const host = file.host === undefined ? '' : `${file.host ?? 'unnamed host'}:`;
    // The top row of a file is its project, or its own folder if it lies outside that.
    const top = [position === undefined ? undefined : projectAt(position), foldersAbove(path)[0]].find(folder => folder && relativeTo(path, folder));
    return {
      id: idOf(host + path),
      file,
      names: top ? [host + top.replace(/\/$/, ''), ...namesOf(relativeTo(path, top)!)] : [host + path],
      lowerCase: (host + path).toLowerCase(),
      urgency: Math.min(urgency.size, ...lostIn.flatMap(event => urgency.get(event) ?? [])),
    };
  }).sort((a, b) => a.urgency - b.urgency || (a.lowerCase < b.lowerCase ? -1 : 1));
  const whole = treeOf(leaves, {isFiltered: false});
  const byId = new Map(leaves.map(leaf => [leaf.id, leaf]));

  return {
    fileOf: (id: number) => byId.get(id)?.file,
    /** The folders that must be toggled to bring a file into sight. */
    hiding(id: number, toggled: FilesState['toggled']) {
      const leaf = byId.get(id)!;
      const above = (nodes: TreeNode[]): TreeNode[] => nodes.filter(node => node.leaves.includes(leaf)).flatMap(node => [node, ...above(node.children)]);
      return above(whole).filter(node => isFolded(node, toggled)).map(node => node.id);
    },
    /** The lost ones come first. */
    idsOf: (paths: ReadonlySet<string>, host: string | undefined) =>
      leaves.filter(({file}) => paths.has(file.path) && (file.host === undefined || file.host === (host ?? null))).map(({id}) => id),
    rows(filter: string, toggled: FilesState['toggled']) {
      const words = filter.toLowerCase().replaceAll('\\', '/').split(' ').filter(Boolean);
      const tree = words.length === 0
        ? whole
        : treeOf(leaves.filter(({lowerCase}) => words.every(word => lowerCase.includes(word))), {isFiltered: true});
      const rows = flatten(tree, node => isFolded(node, toggled));
      const sought = words.length === 0 ? undefined : namesOf(words.at(-1)!).at(-1)!;
      const isWanted = ({file, name}: TreeNode) =>
        file && (sought === undefined ? file === leaves[0]!.file : name.toLowerCase().includes(sought));
      return {
        length: rows.length,
        at: (index: number) => rows[index]!,
        indexOf: (id: number) => rows.findIndex(node => node.id === id),
        /** Where the cursor starts: on the most urgent file, or one whose own name fits the filter, or else on any. */
        start: () => [rows.findIndex(node => isWanted(node)), rows.findIndex(({file}) => file), 0].find(index => index >= 0)!,
      };
    },
  };
}

export type FileTree = ReturnType<typeof createFileTree>;
