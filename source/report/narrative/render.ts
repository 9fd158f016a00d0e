import type Handlebars from 'handlebars';
import runtime from 'handlebars/runtime.js';
import {templates} from '#generated/templates';
import {Markup} from './inert.ts';

// The runtime's own declaration file is empty.
const {template} = runtime as unknown as typeof Handlebars;

type Rendering = {
  /** Makes every value safe for the format, unless it is `Markup`. */
  escape: (text: string) => string;
  helpers?: Record<string, (...values: never[]) => unknown>;
};

/** Any template can include any other as a partial. */
export function render(name: string, data: object, {escape, helpers = {}}: Rendering) {
  const partials = Object.fromEntries(Object.entries(templates).map(([key, specification]) => [key, template(specification)]));
  const inert = (value: Markup | string | number | null | undefined) =>
    value instanceof Markup ? value.text : escape(String(value ?? ''));
  // Handlebars adds its own options as a last argument.
  const plain = Object.entries(helpers).map(([key, helper]) => [key, (...values: never[]) => helper(...values.slice(0, -1))] as const);
  return partials[name]!(data, {partials, helpers: {...Object.fromEntries(plain), inert}});
}
