declare module '#generated/demo' {
  const files: Record<string, string>;
  export default files;
}
