import {verifyCommand} from '../verifying/verify-command.ts';

export default verifyCommand('depose-tui verify', async () => (await import('../../platform/verify-job.ts')).onAllCores);
