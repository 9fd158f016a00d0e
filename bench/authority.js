// The tests' authority as a process of its own, since timing a job blocks the benchmark's.
import {startAuthority} from '../test/support/authority.js';

const {flags, close} = await startAuthority();
process.once('disconnect', close).send(flags);
