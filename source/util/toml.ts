/** Required here, so that the parser is set up only for an agent whose settings are TOML. */
export const parseToml = (text: string) => (require('smol-toml') as typeof import('smol-toml')).parse(text, {integersAsBigInt: 'asNeeded'});
