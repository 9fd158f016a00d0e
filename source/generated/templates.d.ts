declare module '#generated/templates' {
  /** Precompiled, by the file's name up to its first dot. */
  export const templates: Record<string, TemplateSpecification>;
  export const stylesheet: string;
}
