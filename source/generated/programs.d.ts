declare module '#generated/programs' {
  const knowledge: import('../shell/programs.ts').Knowledge;
  export default knowledge;
}
