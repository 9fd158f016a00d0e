// Writes the two invented example homes again. What it writes is committed, so a build does not need it.
import {rmSync} from 'node:fs';
import {fileURLToPath} from 'node:url';
import {writeFiles} from './examples/repository.js';
import terraformProduction from './examples/terraform-production.js';
import trainingData from './examples/training-data.js';

for (const [name, make] of [['training-data', trainingData], ['terraform-production', terraformProduction]]) {
  const folder = fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url));
  rmSync(folder, {recursive: true, force: true});
  writeFiles(folder, make());
}
