import {findStores} from '../../host/stores/places.ts';
import type {SourceLabel} from '../../model/source.ts';
import {emptyCollection, type Collection, type Leads} from '../collection.ts';
import type {Confinement} from '../confinement.ts';
import {addStores, type SeenStore} from '../containers/add-store.ts';
import {followFromHome} from './follow.ts';
import {searchHome, type Variables} from './home.ts';
import {Search, type Owner} from './search.ts';

/** Undefined if the path is no bundle. */
export type CollectBundle = (path: string) => Promise<Collection | undefined>;

/** A search that needs what the transcripts say. It may learn what some sources' home was called on its own host. */
export type FollowUp = (leads: Leads, into: Collection) => {labels: SourceLabel[]; home: string} | Promise<void> | void;

/** What the searches of one request have found so far, and what is left to look for once the transcripts have been read. */
export class Discovery {
  readonly collection = emptyCollection();
  readonly followUps: FollowUp[] = [];
  private readonly seen = new Set<string>();
  private readonly seenStores: SeenStore[] = [];

  constructor(readonly collectBundle: CollectBundle, private readonly host: string | undefined) {}

  search(confinement: Confinement, owner: Owner = {}) {
    return new Search(this.collection, confinement, {...owner, host: this.host ?? owner.host}, this.seen, this.seenStores);
  }

  /** Opens the documents and databases that have been seen since the last time. */
  async openStores() {
    await addStores(this.seenStores.splice(0));
  }

  addHome(search: Search, home: string, variables: Variables = {}) {
    if (!search.isFirst(`home ${home}`)) return;
    const [before, storesBefore] = [this.collection.found.length, this.seenStores.length];
    searchHome(search, home, variables);
    const logs = this.collection.found.slice(before).map(({label}) => label);
    const seenStores = this.seenStores.slice(storesBefore);
    this.followUps.push((allLeads, into) => {
      const labels = [...logs, ...seenStores.flatMap(store => store.labels)];
      const leads = labels.flatMap(({path}) => allLeads.get(path) ?? []);
      const origin = followFromHome(search.continued(into), home, leads);
      const {confinement, home: recorded} = origin ?? {confinement: search.confinement, home: search.owner.home};
      const used = [recorded ?? [], ...leads.map(({folders}) => [...folders])].flat();
      const stores = labels.length > 0 ? findStores(search.continued(into, confinement), home, variables, used) : [];
      into.homes.push({home: recorded, host: search.owner.host, confinement, stores});
      return origin && {labels, home: origin.home};
    });
  }
}
