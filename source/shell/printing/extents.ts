// Commands whose output can be told from a file that is printed next to it: every line has one form, or it shows where it ends.

const forms: Array<[command: RegExp, line: RegExp]> = [
  [/^git (?:-C \S+ )?status (?:-b )?(?:-s|-sb|--short|--porcelain)(?!.* -z)(?: |$)/, /^(?:(?! {2})[ MTADRCU]{2}|\?\?|!!) \S/],
  [/^git log(?: -n? ?\d+| --all)* --oneline(?: -n? ?\d+| --all| --decorate)*$/, /^[\da-f]{7,} \S/],
  [/^git diff(?: --cached| --staged| HEAD)? --stat$/, /^ \S.* \| +(?:\d|Bin)|^ \d+ files? changed/],
  [/^git stash list$/, /^stash@\{\d+\}: /],
  [/^wc(?: -[lwcm]+)* [^-]/, /^ *\d+ +\S/],
  [/^du -[a-z]+ /, /^ *[\d.,]+[BKMGT]?\t\S/],
  [/^ls -[aAhtr]*l[aAhtr]*(?: [^-]\S*)?$/, /^total [\d.,]+[BKMG]?$|^[-dlbcps][-rwxsStT]{9}/],
];

export const lineFormOf = (command: string) => forms.find(([words]) => words.test(command))?.[1];

/** `endOf` is undefined if no such output starts there. `isDistinct`: no end of a file's last line can be taken for its start. */
export type Extent = {endOf(output: string, start: number): number | undefined; isDistinct: boolean};

const matching = (pattern: RegExp, isDistinct: boolean): Extent => ({
  isDistinct,
  endOf(output, start) {
    pattern.lastIndex = start;
    return pattern.test(output) ? pattern.lastIndex : undefined;
  },
});

const status = new RegExp([
  String.raw`(?:On branch|HEAD detached) .*\n(?:(?:Your branch .*|and have .*|No commits yet|[A-Z][a-z ]+:|  \(.*\)|\t.*)?\n){0,2000}?`,
  String.raw`(?:(?:nothing (?:to commit|added)|no changes added).*\n|\t.*\n\n(?!Changes |Untracked |Unmerged |nothing |no changes ))`,
].join(''), 'y');
const longListing = String.raw`total [\d.,]+[BKMG]?\n(?:[-dlbcps][-rwxsStT]{9}.*\n)*`;
const diffHeader = /diff --git .*\n(?:(?:index|(?:new|deleted) file mode|(?:old|new) mode|similarity index|rename (?:from|to)|Binary files) .*\n)+(?:--- .*\n\+\+\+ .*\n)?/y;
const hunkHeader = /@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@.*\r?\n/y;

function endOfHunks(output: string, start: number) {
  let at = start;
  const skipLine = () => (at = output.indexOf('\n', at) + 1 || output.length);
  for (let found; (hunkHeader.lastIndex = at, found = hunkHeader.exec(output));) {
    let [oldLeft, newLeft] = [Number(found[1] ?? 1), Number(found[2] ?? 1)];
    for (skipLine(); oldLeft > 0 || newLeft > 0 || output.startsWith(String.raw`\ No newline`, at); skipLine()) {
      const sign = output[at] ?? '';
      if (!/[ +\\-]/.test(sign)) return undefined;
      if (sign === ' ' || sign === '-') oldLeft--;
      if (sign === ' ' || sign === '+') newLeft--;
    }
  }

  return at;
}

/** It may be empty, and a file may end in a diff of its own. */
const diff: Extent = {
  isDistinct: false,
  endOf(output, start) {
    let at: number | undefined = start;
    while (at !== undefined && (diffHeader.lastIndex = at, diffHeader.test(output))) at = endOfHunks(output, diffHeader.lastIndex);
    return at === start ? undefined : at;
  },
};

/** `command` is the words of a simple command, joined by blanks. */
export function extentOf(command: string): Extent | undefined {
  if (command === 'git status') return matching(status, true);
  if (/^git diff(?: --cached| --staged| --no-color| --| [\w.][\w./-]*)*$/.test(command)) return diff;
  if (/^git branch(?: -a)?$/.test(command)) return matching(/(?: {2}\S+\n)*\* \S+\n(?: {2}\S+(?: -> \S+)?\n)*/y, false);
  if (/^ls -[aAhtr]*l[aAhtr]*(?: [^-]\S*)?$/.test(command)) return matching(new RegExp(longListing, 'y'), true);
  if (/^ls -[aAhtrR]*l[aAhtrR]*(?: [^-]\S*)*$/.test(command)) return matching(new RegExp(String.raw`\S+:\n${longListing}(?:\n\S+:\n${longListing})*`, 'y'), false);
  const [, root] = /^find ([\w.][\w./-]*?)\/?(?: (?:!|-not|-o|-(?:type|i?name|path|m(?:ax|in)depth) \S+))*$/.exec(command) ?? [];
  if (!root) return undefined;
  const name = root.replaceAll('.', String.raw`\.`);
  return matching(new RegExp(String.raw`(?:${name}/?\n)?(?:${name}/.+\n)+`, 'y'), false);
}
