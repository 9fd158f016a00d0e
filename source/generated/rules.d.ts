declare module '#generated/rules' {
  const definitions: Pick<import('../detect/rule.ts').Definitions, 'rules' | 'paths'>;
  export default definitions;
}
