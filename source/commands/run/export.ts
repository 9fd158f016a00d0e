import {isoTime} from '../../evidence/text.ts';
import {defineCommand} from '../command.ts';
import {caseRequest, evidenceFlags, withCase} from '../evidence-flags.ts';
import {jsonText, print} from '../output.ts';

export default defineCommand({
  usage: 'depose-tui export [evidence] --format jsonl',
  about: 'Prints the timeline.',
  flags: {format: {value: 'FORMAT', help: 'jsonl'}, ...evidenceFlags},
  examples: ['depose-tui export --demo --format jsonl'],
  run: async (paths, flags) => withCase(caseRequest(paths, flags), async opened => print((function* () {
    for (const position of opened.shown) {
      const event = opened.timeline.event(position);
      const findings = opened.matchesAt(position).map(({rule, severity}) => ({rule, severity}));
      const toolUseId = 'toolUseId' in event ? event.toolUseId : undefined;
      yield `${jsonText({id: event.id, time: isoTime(event.time), kind: event.kind, toolUseId, findings})}\n`;
    }
  })())),
});
