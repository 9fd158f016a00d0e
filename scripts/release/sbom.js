import {readFileSync} from 'node:fs';
import {bundledPackages} from '../bundled-packages.js';
import {bunVersion} from './bun.js';

function component(type, {name, version, license}) {
  const purl = `pkg:npm/${name.replace('@', '%40')}@${version}`;
  return {type, 'bom-ref': purl, name, version, purl, licenses: [{expression: license}]};
}

/** A CycloneDX document. It has no date or serial number, so the same source gives the same bytes. */
export async function sbom({name, holds}) {
  const {version, license} = JSON.parse(readFileSync('package.json', 'utf8'));
  const locked = Object.entries(JSON.parse(readFileSync('package-lock.json', 'utf8')).packages);
  const libraries = (await bundledPackages(holds)).map(each => {
    const [, {integrity}] = locked.find(([folder, entry]) =>
      folder.endsWith(`node_modules/${each.name}`) && entry.version === each.version);
    return {
      ...component('library', each),
      hashes: [{alg: 'SHA-512', content: Buffer.from(integrity.replace('sha512-', ''), 'base64').toString('hex')}],
    };
  });
  const runtime = {
    ...component('platform', {name: 'bun', version: bunVersion, license: 'MIT'}),
    description: 'Only in the single executables. It links further libraries, among them JavaScriptCore under the LGPL.',
  };
  const components = [...libraries, runtime];
  return {
    bomFormat: 'CycloneDX',
    specVersion: '1.6',
    version: 1,
    metadata: {component: {type: 'application', 'bom-ref': name, name, version, licenses: [{expression: license}]}},
    components,
    dependencies: [{ref: name, dependsOn: components.map(each => each['bom-ref'])}],
  };
}
