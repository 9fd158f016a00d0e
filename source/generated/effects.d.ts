declare module '#generated/effects' {
  const patterns: Array<import('../recover/effects.ts').EffectPattern>;
  export default patterns;
}
