import {expect, test} from 'vitest';
import {locateSecrets} from '../../source/secrets/locate.ts';
import {createVersionSearch} from '../../source/secrets/versions.ts';

const value = 'q7Zr2LmX9vKd4TnB8wYc';
const repeated = (count, line) => Array.from({length: count}, (_, index) => line(index)).join('');
const code = repeated(600, index => `const step${index} = next(${index});\n${index % 5 === 0 ? '\n' : ''}`);

// `§` is nothing secret in the first version, and the value in the second.
test.each([
  ['a setting', 'DB_PASSWORD=§\n'],
  ['the last row of a long table', `user,password\n${repeated(900, index => `user${index},none\n`)}bo,§\n`],
  ['the last row of a long statement', `INSERT INTO users (id, password) VALUES\n${repeated(900, index => `(${index}, NULL),\n\n`)}(0, '§');\n`],
  ['data that lies far below its kind', `kind: Secret\n${repeated(200, index => `# remark ${index}\n\n`)}data:\n  db: §\n`],
  ['data that lies far above its kind', `apiVersion: v1\ndata:\n  db: §\n${repeated(200, index => `# remark ${index}\n\n`)}kind: Secret\n`],
])('a secret that an edit puts in %s is found in the next version of the file', (_, form) => {
  for (const file of [`${code}\n${form}\n${code}`, `${code}\n${form}`]) {
    const search = createVersionSearch();
    const edited = file.replace('§', value);
    expect(search(file.replace('§', 'none'))).toEqual([]);
    expect(search(edited)).toMatchObject([{value, start: edited.indexOf(value)}]);
    expect(search(`${edited}// more\n`)).toEqual(locateSecrets(edited));
  }
});
