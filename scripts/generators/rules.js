import {builtInDefinitions, jsonModule} from '../rule-files.js';

export default async function rulesWithoutExamples() {
  const {rules, paths} = await builtInDefinitions();
  return jsonModule({rules: rules.map(rule => ({...rule, catches: undefined, ignores: undefined})), paths});
}
