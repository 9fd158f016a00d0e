import {readdir, readFile} from 'node:fs/promises';
import Handlebars from 'handlebars';

/** Sends every `{{value}}` through the `inert` helper, so that no template can forget to. */
class MakeInert extends Handlebars.Visitor {
  MustacheStatement(node) {
    const {path, params, hash, loc} = node;
    const value = params.length > 0 ? {type: 'SubExpression', path, params, hash, loc} : path;
    const inert = {type: 'PathExpression', data: false, depth: 0, parts: ['inert'], original: 'inert', loc};
    Object.assign(node, {path: inert, params: [value], hash: undefined});
  }
}

export default async function templates() {
  const names = (await readdir('templates')).filter(name => name.endsWith('.hbs')).sort();
  const entries = await Promise.all(names.map(async name => {
    const tree = Handlebars.parseWithoutProcessing(await readFile(`templates/${name}`, 'utf8'));
    new MakeInert().accept(tree);
    const code = /** @type {string} */ (Handlebars.precompile(tree, {noEscape: true}));
    return `${JSON.stringify(name.split('.')[0])}: ${code}`;
  }));
  const stylesheet = await readFile('templates/page.css', 'utf8');
  return `export const templates = {${entries.join(',\n')}};\nexport const stylesheet = ${JSON.stringify(stylesheet)};\n`;
}
