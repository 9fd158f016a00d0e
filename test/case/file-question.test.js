import {describe, expect, test} from 'vitest';
import {open} from '../support/cases.js';
import {run, scratch} from '../support/run.js';
import {homeFiles, Transcript} from '../support/transcript.js';

const file = '/home/dev/code/shop/src/price.js';
const writing = () => new Transcript({cwd: '/home/dev/code/shop', session: 'writing'}).write(file, 'export const price = 1;\n');
const later = (cwd, session = 'later') => new Transcript({cwd, session, start: '2026-03-15T09:00:00Z'});
const unrelated = () => later('/home/dev/code/blog', 'unrelated').bash('npm test', 'ok');

async function sessionsRead(files, ...onlyFiles) {
  const opened = await open({home: scratch(files), onlyFiles});
  opened.close();
  return opened.sessions.map(({id}) => id).sort();
}

describe('a question about named files', () => {
  test.for(['price.js', 'src/price.js', '*/price.js', file])('leaves out the logs of other projects, for %s', async pattern => {
    expect(await sessionsRead(homeFiles(writing(), unrelated()), pattern)).toEqual(['writing']);
  });

  test.for([
    ['/home/dev/code/shop', 'sed -i s/1/2/ src/*.js'],
    ['/home/dev/code/shop/src', 'prettier --write .'],
    ['/home/dev/code/blog', 'sed -i s/1/2/ ../shop/src/*.js'],
    ['/home/dev/code', 'sed -i s/1/2/ */src/*.js'],
    ['/home/dev/code/blog', 'cd .. && sed -i s/1/2/ shop/src/*.js'],
    ['/home/dev/code/blog', 'sed -i s/1/2/ ../*/src/*.js'],
    ['/home/dev/code/blog', 'cd .. && prettier --write .'],
    ['/home/dev/other', 'prettier --write ~/code'],
    ['/home/dev/other', 'sed -i s/1/2/ /home/dev/code/*/src/*.js'],
  ])('sees a rewrite that does not name the file: in %s, %s', async ([cwd, command]) => {
    const files = homeFiles(writing(), later(cwd).bash(command), unrelated());
    const answer = async pattern => (await run(['recover', '--home', scratch(files), '--path', pattern, '--json'])).json().files;
    const [narrowed, fromAll] = await Promise.all([answer('price.js'), answer('price.j?')]);
    expect(narrowed).toMatchObject([{path: file, grade: 'partial'}]);
    expect(narrowed).toEqual(fromAll);
    expect(await sessionsRead(files, 'price.js')).toEqual(['later', 'writing']);
  });

  test.for(['rm -rf ~/*', 'rm -rf ~/', 'rm -rf "$HOME"', 'rm -rf ../*', 'rm -rf ../sh*', 'rm -rf ~/{code,old}', 'rm -rf /*', 'find ~ -type f -delete'])(
    'reads the log of another project that ran %s',
    async command => {
      expect(await sessionsRead(homeFiles(writing(), later('/home/dev/code/blog').bash(command), unrelated()), file)).toEqual(['later', 'writing']);
    },
  );

  test.for(['cp ../blog/cost.js src/price.js', 'mv /home/dev/code/blog/cost.js src/price.js', 'cd src && cp ../../blog/cost.js price.js'])(
    'gives a file that came from another project by %s',
    async command => {
      const source = new Transcript({cwd: '/home/dev/code/blog'}).write('/home/dev/code/blog/cost.js', 'export const cost = 2;\n');
      const home = scratch(homeFiles(source, later('/home/dev/code/shop').bash(command).bash('rm -rf src')));
      expect((await run(['recover', '--home', home, '--path', file, '--json'])).json().files).toMatchObject([{path: file, grade: 'whole'}]);
    },
  );

  test('reads every log for a file in a folder that had another name', async () => {
    const moving = later('/home/dev/code').bash('mv old shop');
    const reading = new Transcript({cwd: '/home/dev/code/shop', session: 'reading', start: '2026-03-16T09:00:00Z'}).bash('rm src/price.js');
    expect(await sessionsRead(homeFiles(moving, reading, unrelated()), file)).toEqual(['later', 'reading', 'unrelated']);
  });

  test('finds a name that lies across two pieces of a log', async () => {
    const reading = padding => later('/home/dev/notes').say('x'.repeat(padding)).bash('ls price.js');
    const padding = 2 ** 16 - 4 - String(reading(0)).indexOf('price.js');
    expect(await sessionsRead(homeFiles(writing(), reading(padding), unrelated()), 'price.js')).toEqual(['later', 'writing']);
  });

  test.for([['a wildcard in the name', ['*.js']], ['a name that no log has', ['cost.js']], ['one such name of two', ['price.js', 'cost.js']]])(
    'reads every log for %s',
    async ([, patterns]) => {
      expect(await sessionsRead(homeFiles(writing(), unrelated()), ...patterns)).toEqual(['unrelated', 'writing']);
    },
  );

  test('reads every log for a bare name where projects are at hand, but not for a full path', async () => {
    const files = {...homeFiles(writing(), unrelated()), 'code/shop/src/price.js': 'export const price = 1;\n'};
    expect(await sessionsRead(files, 'price.js')).toEqual(['unrelated', 'writing']);
    expect(await sessionsRead(files, file)).toEqual(['writing']);
  });

  test('reads every log for a file that is missing with no loss to explain it', async () => {
    expect(await sessionsRead({...homeFiles(writing(), unrelated()), 'code/shop/README.md': ''}, file)).toEqual(['unrelated', 'writing']);
  });

  test('masks a secret that only another project\'s log shows to be one', async () => {
    const secret = 'k7Qm2xVb9TzL4pRw';
    const files = homeFiles(writing().bash(`sed -i s/1/${secret}/ src/*.j*; true || true`), unrelated().bash(`export DB_PASSWORD=${secret}`));
    const {stdout} = await run(['recover', '--home', scratch(files), '--path', 'price.js']);
    expect(stdout).toContain('`sed -i');
    expect(stdout).not.toContain(secret);
  });
});
