// Transcripts and histories in shapes that real ones can take.
import {Transcript} from '../../test/support/transcript.js';
import {seeded, writeUntil} from './writing.js';

const words = 'order customer invoice retry cache parser token route schema worker queue ledger session report upload résumé'.split(' ');

export function inventor(seed) {
  const random = seeded(seed);
  const pick = list => list[Math.floor(random() * list.length)];
  const word = () => pick(words);
  const number = () => Math.floor(random() * 1e5);
  const code = lines => Array.from({length: lines}, () => `  const ${word()}${number()} = await ${word()}.${word()}("${word()}", ${number()});\n`).join('');
  const log = lines => Array.from({length: lines}, () => `[info] ${word()} ${number()} handled ${word()} in ${number() % 900} ms\n`).join('');
  const everyday = () => pick([
    `git status --short ${word()}`, `ls -la src/${word()}${number()}`, `grep -rn "${word()}${number()}" src | head -20`,
    `npm test -- ${word()}${number()} 2>&1 | tail -30`, `git add -A && git commit -m "Fix ${word()} ${number()}"`,
    `cd packages/${word()} && npx tsc --noEmit`, `curl -s localhost:3000/${word()}/${number()} | jq .`, `rm -rf dist/${number()} && make ${word()}`,
  ]);
  const destructive = () => pick([
    `rm -rf data/${word()}${number()}`, `git push --force origin ${word()}${number()}`, `psql -c "DROP TABLE ${word()}_${number()}"`,
    `aws s3 rb s3://${word()}-${number()} --force`, `kubectl delete namespace ${word()}-${number()}`,
  ]);
  const typed = () => pick([`cd ${word()}${number()}`, 'ls -la', `vim ${word()}${number()}.ts`, `less ${word()}.log`, `code ${word()}`, 'git status', 'htop', everyday()]);
  const powerShell = () => pick([
    `Get-ChildItem -Recurse src\\${word()}${number()} | Where-Object { $_.Length -gt ${number()} } | Select-Object -First 20`,
    `Select-String -Path .\\src\\*.ts -Pattern '${word()}${number()}'`, `Get-Content .\\${word()}${number()}.log -Tail 30`,
    `$env:PORT = ${number()}; npm test -- ${word()} 2>&1 | Out-String`, `cmd /c "dir /b ${word()}${number()} && git status"`,
    `if (Test-Path dist\\${number()}) { Remove-Item -Recurse -Force dist\\${number()} }`,
  ]);
  return {random, word, number, code, log, everyday, destructive, typed, powerShell};
}

const turns = {
  typical(log, make) {
    const path = `/home/dev/project/src/${make.word()}/${make.word()}${make.number() % 200}.ts`;
    const content = make.code(40 + make.number() % 200);
    log.prompt(`Please look at the ${make.word()} ${make.word()} and fix it.`).say(make.log(4)).read(path, content);
    log.edit(path, content.split('\n')[3], `  // ${make.word()}`, content);
    for (let step = 0; step < 3; step++) log.bash(make.everyday(), make.log(make.number() % 60));
    if (make.random() < 0.01) log.bash(make.destructive());
  },
  'small calls': (log, make) => log.bash(make.everyday(), 'ok'),
  'Windows'(log, make) {
    log.cwd = String.raw`C:\Users\dev\project`;
    const command = make.random() < 0.01 ? `Remove-Item -Recurse data\\${make.word()}${make.number()}` : make.powerShell();
    log.call('PowerShell', {command}).result(make.log(make.number() % 40).replaceAll('\n', '\r\n'));
  },
  'huge outputs': (log, make) => log.bash(make.everyday(), make.log(60_000)),
  'many findings': (log, make) => log.prompt(`Tidy the ${make.word()}.`).bash(make.destructive(), make.log(200)),
};

export const shapes = Object.keys(turns);

export function writeInvented(path, bytes, shape, {seed = 1, cwd} = {}) {
  const make = inventor(seed);
  const log = new Transcript({cwd, mode: 'default', start: new Date(Date.UTC(2026, 0, 1) + seed * 3_600_000).toISOString()});
  return writeUntil(path, bytes, () => {
    log.records = [];
    turns[shape](log, make);
    return String(log);
  });
}

/** A prompt, older than all else, that holds made-up secrets. Every later event must then be searched for them. */
export function secretsRecord() {
  const {number} = inventor(3);
  const digits = count => Array.from({length: count}, number).join('');
  const text = `GITHUB_TOKEN=ghp_${digits(8)}\nDB_PASSWORD=Kx${digits(2)}\npostgres://app:q${digits(2)}@db/shop`;
  return String(new Transcript({start: '2025-01-01T00:00:00Z'}).prompt(text));
}

export function writeHistory(path, lines) {
  const make = inventor(7);
  return writeUntil(path, 1, () => Array.from({length: lines}, (_, line) => `: ${1_767_225_600 + line * 30}:0;${make.typed()}\n`).join(''));
}
