export type Status = 'OK' | 'WARN' | 'FAIL' | 'SKIPPED';

export type CheckResult = {name: string; status: Status; detail: string};

/** What every kind of record's verification comes to, so that each front end can show any of them. */
export type Report = {
  ok: boolean;
  format: 'depose-bundle' | 'depose-disclosure' | 'perathos-log' | 'perathos-pack' | 'agent-custody-receipt';
  checks: CheckResult[];
  warnings: string[];
  /** The three separate answers, each a plain sentence. */
  answers: {intact: string; signer: string; time: string};
  /** What a pass does and does not prove, in plain sentences. */
  proves: string[];
  doesNotProve: string[];
  /** The last line of the text report. It begins with `PASS` or `FAIL`. */
  verdict: string;
};
