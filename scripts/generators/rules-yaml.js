import {builtInDefinitions} from '../rule-files.js';

export default async function rulesYaml() {
  return `export default ${JSON.stringify((await builtInDefinitions()).yaml)};`;
}
