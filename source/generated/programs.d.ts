declare module '#generated/programs' {
  const knowledge: import('../shell/programs/programs.ts').Knowledge;
  export default knowledge;
}
