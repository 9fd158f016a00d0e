import {agents, presumedAgent} from '../agents/index.ts';

/** How each kind of gap comes about with nobody hiding anything. */
export const gapExplanations: Record<string, string> = {
  jsonl_line_unparseable: 'A line is torn when the agent is killed, the disk fills, or the file is copied while it is being written.',
  history_line_unparseable: 'Two shells writing at once, or a crash, can garble a line of history.',
  reflog_line_unparseable: 'A crash or a full disk can tear a line of a reflog.',
  reflog_entry_missing:
    'git gc expires old entries, and some git clients, or git in another work tree, move a ref without logging it here.',
  reflog_emptied: 'git gc empties the log of a repository that has lain unused for 90 days, and guides to shrinking one say to expire it.',
  git_unavailable: 'Git is not installed here, or the repository is a shallow or partial clone, incomplete, or very large. Another clone may have the answer.',
  unknown_jsonl_line_type: 'The agents add record types with most releases. The line is kept as it is, but was not interpreted.',
  call_without_result: 'The session may have ended at a permission prompt or mid-call, or the call may still be running.',
  result_without_call: 'The call may be in a torn line, in an earlier file of a resumed session, or outside an excerpt.',
  subagent_transcript_missing: 'The file may not have been copied with its parent, or may have been purged for its age.',
  sealed_finding_unplaced: 'This version may read the bundle\'s sources differently from the one that sealed it.',
  bundle_part_unread: 'A later version may have sealed the bundle. That version, or a newer one, reads all of it.',
  store_unreadable: 'An editor that is killed, or a full disk, can tear an entry. On macOS, reading the trash needs Full Disk Access.',
  side_file_too_large: 'An agent backs up any file that it edits, and saves any long output, whatever the size.',
  side_file_missing: 'The file may not have been copied with its transcript, or may have been purged for its age.',
  session_without_transcript:
    `${agents.flatMap(({purges}) => purges?.policy ?? []).join('; ')}; a session can also run unrecorded.`,
  source_unreadable:
    'It may have been converted on its way here, come from another agent, lie on a failing disk, or be another user\'s, which sudo can read.',
  source_mostly_damaged: 'A crash or a failing disk can leave another file\'s blocks inside a log.',
  lines_unaccounted: 'This is a fault of depose-tui, not of the evidence. The lines are still hashed and sealed: read the file yourself.',
  source_grew: 'The program that writes it is still running.',
  source_changed: 'The agents rewrite, move and purge their own files. Read the sources again to see it as it is now.',
  source_without_events: 'The session may have been opened and closed unused, or written by a version whose records are not known here.',
  record_too_large: 'A huge output or attachment can be written as one line. It is still hashed and sealed.',
  reftable_unreadable: 'Git merges its tables as it works, so a copy of a repository that was in use can lack one.',
  reflog_move_unclear: 'The ref may only have moved forward, as when a branch is reset to newer commits, or HEAD to another branch.',

  // Capture records against transcripts.
  capture_without_call:
    "A transcript lags behind the hook, so a call that is running or was cut off may not be in it. A subagent's file may be missing.",
  capture_without_transcript: 'The transcript may have been purged for its age, never written, or left out of the evidence.',
  capture_differs: 'Another hook, or a person at the permission prompt, can change a call before it runs.',
  capture_missing: 'Capture may have been uninstalled or pruned, the session resumed on another machine, or the disk full.',
  capture_shim_without_call: 'An agent\'s own hooks and servers run commands too, and a process can outlive the call that started it.',
  capture_failed: 'The disk may have been full, or an upgrade may have moved Node or depose-tui. "depose-tui capture status" tells.',
  capture_unreadable: 'A record is torn when the disk fills or the machine stops. Another program may also have put a file in the store.',

  // Receipts against transcripts.
  receipt_invalid: 'A crash can tear the last line, a turn that never ended leaves no checkpoint, the signer can be down, '
    + 'and the wrong key may have been pinned.',
  receipt_unverified: 'The issuer\'s key was not among the evidence, or only a part of the record was kept.',
  receipt_log_missing: 'The project folder may have been deleted, or lie outside the evidence.',
  receipt_transcript_missing: `${presumedAgent.name} purges old transcripts, and this one may lie outside the evidence.`,
  receipt_call_missing:
    "The call may be in a subagent's transcript that is not among the evidence, or the agent crashed before it wrote the call.",
  receipt_tool_differs: 'A version of the agent may call the tool by another name in its hooks.',
  receipt_args_differ:
    'The hook may have seen defaults that the transcript leaves out, or, on Windows, read text that is not ASCII wrongly.',
  receipt_args_rewritten: 'Another hook can change a call\'s input before it runs.',
  receipt_result_unconfirmed: 'Transcripts trim or leave out results, and reword errors. This is common.',
  receipt_result_missing: 'The agent may have stopped before it wrote the result.',
  receipt_denied_call_ran: 'The agent may not have obeyed the hook, for instance because the hook timed out.',
  receipt_scope_differs: 'The scope may name something in a script that the command ran.',
  receipt_missing:
    'The hooks may have been off, the call may have failed before they ran, or its receipt may be in the log of another folder.',

  // Only in the original DEPOSE's bundles.
  reflog_change_without_command: 'An editor, a git client or a shell that has not yet written its history can move a ref.',
};

export const usualExplanation = 'Logs are often damaged or incomplete with nobody meaning it. By itself this shows no tampering.';
