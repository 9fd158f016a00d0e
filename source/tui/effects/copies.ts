import {derive, type MaskedCase} from '../../case/masked-case.ts';
import {withOtherVersions, type FileState} from '../../model/loss.ts';
import {extentWords} from '../../recover/extent.ts';
import {inSlices, type Work} from '../../runtime/work.ts';
import {byteSize} from '../../util/text.ts';
import {keyOfLoss, type CopyInBrief} from '../data.ts';

const firstBatch = 50;

/** Doubts about line endings are left to the pane. */
const briefExtent = (state: FileState) => (state.content ? byteSize(state.content.length) : extentWords(state));

/** Rebuilds each lost file once, most urgent first, since a row cannot wait for that. It yields what it knows so far, in growing batches. */
export async function* copiesInBrief(opened: MaskedCase, work: Work) {
  const urgency = new Map<string | undefined, number>(opened.findings.map(({event}, index) => [event, index]));
  const files = withOtherVersions((await opened.recovery()).files)
    .map(file => ({file, place: urgency.get(file.event) ?? urgency.size})).sort((a, b) => a.place - b.place);
  const copies = new Map<string, CopyInBrief>();
  while (files.length > 0) {
    const batch = files.splice(0, Math.max(firstBatch, copies.size));
    await inSlices(batch.length, 'Looking for copies', work, index => {
      const {file} = batch[index]!;
      const state = file.state();
      copies.set(keyOfLoss(file.event, file.path), {grade: state.grade, extent: derive(state, briefExtent), now: state.now});
    });
    yield new Map(copies);
  }
}
