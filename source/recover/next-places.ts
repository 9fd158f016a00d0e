// Where else to look for what has no copy here. Add only advice that has been looked up or tried.
import {isPathKind} from '../model/finding.ts';
import type {Loss, LostFile, Service} from '../model/loss.ts';
import {systemNameOf, unmounted, type PathSystem} from '../util/path-systems.ts';

/** Most particular first: a provider's database is also PostgreSQL or MySQL, and their hosts can end in `.db`. */
const services: ReadonlyArray<{service: Service; sign: RegExp; advice?: string}> = [
  {
    service: 'neon',
    sign: /\bneonctl\b|\bneon (?:projects|branches|databases)\b|\.neon\.tech\b|mcp__neon/i,
    advice: 'Neon: make a branch from a time before the loss, now. History lasts 6 hours on the free plan and by default a day on the others. '
      + 'A deleted project can be recovered for 7 days.',
  },
  {
    service: 'supabase',
    sign: /\bsupabase\b[^\n]{0,200}(?:--linked|--db-url|projects delete)|\.supabase\.com?\b|mcp__supabase/i,
    advice: 'Supabase: see Database, then Backups, in the dashboard. Paid plans have daily backups for 7 to 30 days. They go with a deleted project.',
  },
  {
    service: 'rds',
    sign: /\baws\b[^\n]{0,200} rds\b|\.rds\.amazonaws\.com\b|\baws_(?:db_instance|rds_cluster)\b/,
    advice: 'Amazon RDS: look under Snapshots. Manual and final snapshots outlive a deleted instance. By default, automated backups do not.',
  },
  {
    service: 's3',
    sign: /\bs3:\/\/|\bs3api\b/,
    advice: 'Amazon S3: if the bucket has versioning, aws s3api list-object-versions shows the old objects. Deleting a delete marker brings one back.',
  },
  {
    service: 'cloud-storage',
    sign: /\bgs:\/\//,
    advice: 'Google Cloud Storage: by default, deleted objects and buckets are kept for 7 days, and gcloud storage restore brings them back.',
  },
  {
    service: 'postgres',
    sign: /\b(?:psql|dropdb|pg_restore|postgres(?:ql)?)\b/,
    advice: 'PostgreSQL: if its WAL is archived, restore a base backup on another server with recovery_target_time set before the loss.',
  },
  {
    service: 'mysql',
    sign: /\b(?:mysql|mysqladmin|mariadb)\b/,
    advice: 'MySQL: copy the files that SHOW BINARY LOGS lists before they expire. With a backup, mysqlbinlog replays them to just before the loss.',
  },
  {
    service: 'sqlite',
    sign: /\bsqlite3?\b|(?:^|[\s'"=:/])[\w-]{1,80}\.db(?![\w.(-])/i,
    advice: 'SQLite: copy the database and its -wal file before anything opens them. Until the next checkpoint, '
      + 'a copy of the database without its -wal file can still hold what was dropped.',
  },
  {service: 'docker', sign: /^(?:sudo )?(?:docker|podman)(?:[ -]compose)? (?!exec\b|run\b)/m},
];

const searchedLength = 4000;

/** What kept a lost table, database or resource, going by the first of these texts that says. */
export const serviceOf = (...texts: string[]) =>
  texts.flatMap(text => services.filter(({sign}) => sign.test(text.slice(0, searchedLength))))[0]?.service;

export const isData = (kind: Loss['kind']) => kind === 'resource' || kind === 'database' || kind === 'table';

// Settings that are named after a store, such as `aws_db_subnet_group`, hold nothing.
const namesSettings = /(?:subnet|security|parameter|option)_group|polic(?:y|ies)|_acl\b|attachment|configuration|_user\b|firewall/i;
const stores = [/(?<![a-z])(?:db|rds|sql)(?![a-z])|database|postgres|mysql|dynamo|mongo|cosmos/i, /(?<![a-z])(?:s3|gs|efs)(?![a-z])|bucket|volume|disk|storage|snapshot|backup/i];

type Named = Pick<Loss, 'kind' | 'name'>;

function storeRank({kind, name}: Named) {
  if (kind === 'database' || kind === 'table') return kind === 'database' ? -2 : -1;
  const store = kind === 'resource' && !namesSettings.test(name) ? stores.findIndex(sign => sign.test(name)) : -1;
  return store < 0 ? stores.length : store;
}

export const isStore = (loss: Named) => storeRank(loss) < stores.length;

/** Databases, then other stores, then the rest: a load balancer can be made again, and what these held cannot. */
export const dataFirst = <L extends Named>(losses: readonly L[]) =>
  losses.map(loss => ({loss, place: storeRank(loss)})).sort((a, b) => a.place - b.place).map(({loss}) => loss);

export const onAnotherHost = 'on another host or in a container';
export const inTrash = 'moved to the trash';

const isOn = (system: PathSystem['name'], path: string) => systemNameOf(unmounted(path)) === system;

function snapshotsOf(path: string) {
  if (isOn('windows', path)) return 'Windows: right-click a folder above it and choose Restore previous versions, which needs File History or a shadow copy.';
  return isOn('macos', path)
    ? 'Time Machine, if it is on: open it today, even without its disk. It keeps hourly snapshots on the Mac itself for 24 hours.'
    : 'Snapshots, if the disk has them: ZFS keeps them in .zfs/snapshot at the top of the file system, and snapper in .snapshots.';
}

const forFile = (path: string, detail: string | undefined) => [
  ...detail === inTrash ? [`${isOn('windows', path) ? 'The Recycle Bin' : 'The trash'}: open it in the file manager before it is emptied.`] : [],
  'An editor that still has the file open: keep it open, and save the text under another name.',
  ...path.includes('/Dropbox/') ? ['Dropbox: its website keeps deleted files and earlier versions for at least 30 days.'] : [],
  .../\/OneDrive\b/i.test(path) ? ['OneDrive: its website has a recycle bin of its own, by default for 30 days, or 93 at work or school.'] : [],
  snapshotsOf(path),
  'A JetBrains IDE that had the project open: right-click a folder above the file, and choose Local History, then Show History.',
];

/** Each piece of advice once, for losses of which no whole copy was found. A provider's window is the first to close. */
export function nextPlaces(losses: ReadonlyArray<Pick<Loss, 'kind' | 'name' | 'service' | 'detail'>>) {
  const named = new Set(losses.map(({service}) => service));
  return [
    ...services.flatMap(({service, advice}) => (advice && named.has(service) ? [advice] : [])),
    ...new Set(losses.flatMap(({kind, name, detail}) => (isPathKind(kind) && detail !== onAnotherHost ? forFile(name, detail) : []))),
  ];
}

/** For all that a recovery could not get back whole. */
export function nextPlacesAfter({losses, files}: {losses: readonly Loss[]; files: readonly LostFile[]}) {
  const whole = new Set<string>(files.filter(file => file.state().grade === 'whole').map(({path}) => path));
  return nextPlaces(losses.filter(({name}) => !whole.has(name)));
}

/** Whether a provider's support desk, and not this host, is where it might come back from. */
export const isHosted = ({kind, service}: Pick<Loss, 'kind' | 'service'>) => isData(kind) && service !== 'sqlite' && service !== 'docker';
