import {builtInDefinitions, jsonModule} from '../rule-files.js';

export default async function ruleExamples() {
  const {rules} = await builtInDefinitions();
  return jsonModule(Object.fromEntries(rules.map(({id, catches, ignores}) => [id, {catches, ignores}])));
}
