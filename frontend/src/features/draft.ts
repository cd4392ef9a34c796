import type { Schemas } from "@/api/client";
import type { Column, Data, Entity, FeatureType, FeatureView, Settings } from "./queries";

/** What is undefined follows from the columns. */
export interface Draft {
  name: string;
  entity?: string;
  data: Data;
  /** By the entity's key. */
  keyColumns: Map<string, string | undefined>;
  timeColumn?: string;
  knownColumn?: string;
  timezone: string;
  /** By column. */
  chosen: Map<string, boolean>;
  types: Map<string, FeatureType>;
  settings: Settings;
}

export function draftOf(view?: FeatureView): Draft {
  const { dataset, source, table, query, description, ttl_seconds, cron, keys = [], features = [] } = view ?? {};
  return {
    name: view?.name ?? "",
    entity: view?.entity,
    data: { dataset, source, table, query },
    keyColumns: new Map(keys.map(({ name }, at) => [name, view?.key_columns[at]])),
    timeColumn: view?.time_column,
    knownColumn: view?.known_column ?? undefined,
    timezone: view?.timezone ?? "UTC",
    chosen: new Map(features.map(({ name }) => [name, true])),
    types: new Map(features.map(({ name, type }) => [name, type])),
    settings: { description, ttl_seconds, cron },
  };
}

/** Null is left out, so that equal choices are equal requests. */
export function wholeData({ dataset, source, table, query }: Data): Data | undefined {
  if (dataset) return { dataset };
  if (source && table) return { source, table };
  return source && query?.trim() ? { source, query } : undefined;
}

export function presentAmong(columns: readonly { name: string }[], name: string | undefined): string | undefined {
  return columns.find((column) => column.name === name)?.name;
}

export function firstTime(columns: readonly { name: string; type: string | null }[]): string | undefined {
  return columns.find(({ type }) => type === "date" || type?.startsWith("timestamp"))?.name;
}

/** The draft with its gaps filled. A saved view gains no feature unasked. */
export function settled(draft: Draft, columns: readonly Column[], entity: Entity | undefined, saved?: FeatureView) {
  const keys = (entity?.keys ?? []).map(({ name }) => ({
    name,
    column: presentAmong(columns, draft.keyColumns.get(name) ?? name),
  }));
  const time = presentAmong(columns, draft.timeColumn) ?? firstTime(columns);
  const known = presentAmong(columns, draft.knownColumn);
  const taken = [...keys.map(({ column }) => column), time, known];
  const order = saved?.features.map(({ name }) => name) ?? [];
  const place = (name: string) => (order.includes(name) ? order.indexOf(name) : order.length);
  const candidates = columns
    .flatMap(({ name, type }) => (type && !taken.includes(name) ? [{ name, type: draft.types.get(name) ?? type }] : []))
    .map((each) => ({ ...each, isChosen: draft.chosen.get(each.name) ?? !saved }))
    .toSorted((one, other) => place(one.name) - place(other.name));
  const features = candidates
    .filter(({ isChosen }) => isChosen)
    .map(({ name, type }) => ({ name, type, description: saved?.features[place(name)]?.description }));
  const keyColumns = keys.flatMap(({ column }) => column ?? []);
  const isWhole = draft.name.trim() && keyColumns.length === keys.length && features.length;
  const input: Schemas["FeatureViewInput"] | undefined =
    isWhole && entity && time
      ? {
          ...{ name: draft.name.trim(), entity: entity.name, features, ...wholeData(draft.data), ...draft.settings },
          ...{ key_columns: keyColumns, time_column: time, known_column: known, timezone: draft.timezone },
        }
      : undefined;
  return { keys, time, known, candidates, input };
}
