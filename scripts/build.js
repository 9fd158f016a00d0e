import {mkdir, readdir, rm, writeFile} from 'node:fs/promises';
import {licenceNotices, saveList} from './bundled-packages.js';

/** Each generator returns the text of one module, which the source imports as `#generated/<name>`. */
async function generate() {
  await mkdir('.generated', {recursive: true});
  await Promise.all((await readdir('scripts/generators')).map(async name => {
    const {default: generator} = await import(`./generators/${name}`);
    await writeFile(`.generated/${name}`, await generator());
  }));
}

/** Each target builds its own files of dist/. */
async function buildTargets() {
  await Promise.all((await readdir('scripts/targets')).map(async name => {
    const {default: target} = await import(`./targets/${name}`);
    await target();
  }));
}

export async function build() {
  await generate();
  await rm('dist', {recursive: true, force: true});
  await buildTargets();
  await saveList();
  await writeFile('dist/THIRD-PARTY-LICENSES.txt', await licenceNotices());
}
