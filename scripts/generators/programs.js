import {builtInDefinitions, jsonModule} from '../rule-files.js';

export default async function knowledge() {
  const {programs, calls} = await builtInDefinitions();
  return jsonModule({programs, calls});
}
