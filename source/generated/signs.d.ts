declare module '#generated/signs' {
  const signs: {programs: Record<string, string[][]>; packageRunners: string[]; verbs: string};
  export default signs;
}
