import {readFile} from 'node:fs/promises';

export default async function version() {
  return `export default ${JSON.stringify(JSON.parse(await readFile('package.json', 'utf8')).version)};`;
}
