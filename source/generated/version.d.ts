declare module '#generated/version' {
  const version: string;
  export default version;
}
