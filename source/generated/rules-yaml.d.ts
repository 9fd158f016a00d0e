declare module '#generated/rules-yaml' {
  const text: string;
  export default text;
}
