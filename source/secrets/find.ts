// The secrets of a text, a fact or a record, one to a value.
import type {Fact} from '../model/fact.ts';
import {locateSecrets} from './locate.ts';
import {serviceNear} from './services.ts';
import {type Located, type Sighting, uncoloured, withoutJsonEscapes} from './sighting.ts';
import {textsOf} from './texts.ts';

type Locate = (text: string) => Located[];

/** A slice keeps the whole of its text alive, and a secret is held for the length of the case. */
const detached = (value: string) => structuredClone(value);

/** Each has the first name and service that any of its places gives. */
function distinctIn(texts: readonly string[], locate: Locate) {
  const byValue = new Map<string, Sighting>();
  for (const text of texts) {
    const {plain} = uncoloured(text);
    for (const place of locate(plain)) {
      const secret = byValue.get(place.value) ?? {kind: place.kind, value: detached(place.value)};
      const service = secret.service ?? place.service ?? serviceNear(plain, place, place.name);
      if (place.name) secret.name ??= detached(place.name);
      if (service) secret.service ??= detached(service);
      byValue.set(secret.value, secret);
    }
  }

  return [...byValue.values()];
}

export const findSecrets = (text: string) => distinctIn([text], locateSecrets);

export const secretsIn = (fact: Fact, locate: Locate = locateSecrets) => distinctIn(textsOf(fact), locate);

/** The secrets of a record that was not understood, or only in part, leaving out those of the facts that were read from it. */
export function unreadSecrets(record: string, facts: readonly Fact[]) {
  const found = findSecrets(withoutJsonEscapes(record));
  const read = new Set(found.length > 0 ? facts.flatMap(fact => secretsIn(fact)).map(({value}) => value) : []);
  return found.filter(({value}) => !read.has(value));
}
