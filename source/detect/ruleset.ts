/** The user's changes to the built-in rules. Plain data, so it can be handed to a worker. */
export type Ruleset = {files: Array<{path: string; text: string}>};

export const loadRuleset = async (files: Array<{path: string; text: string}>): Promise<Ruleset> => ({files});

/** The whole ruleset in force, as one YAML document. */
export const rulesetYaml = async (ruleset: Ruleset) => `version: 1\nrules: []\n${ruleset.files.map(({text}) => text).join('')}`;
