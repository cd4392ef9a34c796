import { useState } from "react";
import { useProject } from "@/app/session";
import { useOperation } from "@/operations/queries";
import { type ReadOptions, type Result, type Source, useStartQuery } from "./queries";

export type ConsoleSession = ReturnType<typeof useConsole>;

/** The console's text, which outlasts a reload of its tab, and its latest query. */
export function useConsole({ id, name }: Source) {
  const [project, starting, key] = [useProject().name, useStartQuery(name), `cubeyard.sql.${id}`];
  const [sql, setText] = useState(() => sessionStorage.getItem(key) ?? "");
  const [limits, setLimits] = useState({ max_rows: 1000, max_seconds: 30 });
  const { operation, error, busy, cancel } = useOperation(project, starting.data?.id);

  function setSql(text: string) {
    setText(text);
    sessionStorage.setItem(key, text);
  }

  /** What was chosen about a bucket's files holds for as long as the query is the same. */
  function run(text = sql, choice: ReadOptions = {}) {
    if (starting.isPending || !text.trim()) return;
    if (busy) cancel();
    const earlier = starting.variables?.sql === text ? starting.variables.options : {};
    starting.mutate({ sql: text, ...limits, options: { ...earlier, ...choice } });
  }

  /** What was typed stays, as a comment above it. */
  function runBelow(query: string) {
    const isWorthKeeping = sql.trim() && !/^SELECT \* FROM .* LIMIT 100$/.test(sql);
    const text = isWorthKeeping ? `${sql.trim().replace(/^(?!-- |$)/gm, "-- ")}\n${query}` : query;
    setSql(text);
    run(text);
  }

  return {
    ...{ sql, setSql, limits, setLimits, run, runBelow, operation, cancel },
    asked: starting.variables,
    busy: starting.isPending || busy,
    error: starting.error ?? (busy ? null : error),
    result: operation?.result as Result | null | undefined,
  };
}
