import type { Schemas } from "@/api/client";
import { quoteWord, splitWords } from "@/templates/commands";
import type { Place } from "@/workloads/queries";
import { draftOf as setupOf, newDraft, requestOf, type SetupDraft } from "@/workloads/setup";
import USUAL from "./usual.json";

export type Spec = Partial<Schemas["ReplicaSpecView"]>;
export type Rollout = Schemas["Rollout"];
export type Scaling = Schemas["Scaling"];
export type Limits = Schemas["Limits"];
export type Server = NonNullable<Spec["server"]>;

export const WORD_LISTS = ["command", "arguments", "packages"] as const;
type Kept = "port" | "ready_seconds" | "drain_seconds" | "device" | "batching" | "features" | "missing_features";

/** What the fields of a revision hold. A number that is undefined stands for the default. */
export interface SpecDraft extends Pick<Spec, Kept>, Record<(typeof WORD_LISTS)[number], string> {
  model: string;
  /** A number or an alias. Empty for the newest. */
  version: string;
  server: Server;
  ready_path: string;
  environment: (readonly [name: string, value: string])[];
  setup: SetupDraft;
}

/** What a group of fields is given. */
export interface Editing<Value> {
  value: Value;
  onChange: (value: Value) => void;
  refusal: unknown;
}

/** The routes keep what a request leaves out, so a field that was emptied is sent with its default. */
export function filled<Value extends object>(value: Value | undefined, usual: object): Value {
  const given = Object.entries(value ?? {}).filter(([, each]) => each !== undefined);
  return { ...usual, ...Object.fromEntries(given) } as Value;
}

export function draftOf(spec: Spec = {}): SpecDraft {
  const { port, ready_seconds, drain_seconds, device, batching, cluster, resources = {} } = spec;
  const line = (words: string[] = []) => words.map(quoteWord).join(" ");
  const [model = "", version = ""] = spec.model?.split("@") ?? [];
  const image = spec.image ?? "";
  return {
    ...{ model, version, port, ready_seconds, drain_seconds, device, batching },
    features: spec.features,
    missing_features: spec.missing_features,
    server: spec.server ?? "cubeyard",
    command: line(spec.command),
    arguments: line(spec.arguments),
    packages: line(spec.packages),
    ready_path: spec.ready_path ?? "",
    environment: Object.entries(spec.environment ?? {}),
    setup: cluster ? setupOf({ image, resources, cluster, group: spec.group ?? null }) : newDraft(image),
  };
}

/** The lists that have a field for this server. */
export function wordListsOf(server: Server): (typeof WORD_LISTS)[number][] {
  return server === "plain"
    ? ["command", "arguments"]
    : server === "cubeyard"
      ? ["arguments", "packages"]
      : ["arguments"];
}

export function repeatedVariable({ environment }: SpecDraft): string | undefined {
  const names = environment.map(([name]) => name.trim()).filter(Boolean);
  return names.find((name, at) => names.indexOf(name) < at);
}

export function isComplete(draft: SpecDraft): boolean {
  const runs = draft.server === "plain" ? draft.command.trim() || draft.setup.image : draft.model;
  return (
    Boolean(runs) && wordListsOf(draft.server).every((list) => splitWords(draft[list])) && !repeatedVariable(draft)
  );
}

/** Without what is in fields that the chosen server hides. */
export function specOf(draft: SpecDraft, places: readonly Place[]): Spec {
  const { model, version, server, setup, ready_seconds, drain_seconds, device, batching } = draft;
  const variables = draft.environment.map(([name, value]) => [name.trim(), value] as const);
  return {
    ...filled({ server, ready_seconds, drain_seconds, device: server === "plain" ? undefined : device }, USUAL.spec),
    ...requestOf(setup, places),
    ...Object.fromEntries(wordListsOf(server).map((list) => [list, splitWords(draft[list])])),
    ...(server === "plain"
      ? { port: draft.port ?? null, ready_path: draft.ready_path.trim() || null }
      : { batching: filled(batching, USUAL.batching) }),
    model: model ? (version ? `${model}@${version}` : model) : null,
    image: setup.image || null,
    features: server === "plain" ? [] : (draft.features ?? []),
    missing_features: draft.missing_features ?? "refuse",
    environment: Object.fromEntries(variables.filter(([name, value]) => name || value)),
  };
}

/** Without what its mode has no use for, and without a header that was left empty. */
export function rolloutOf(draft: Rollout): Rollout {
  const { mode, percent, header, ...guard } = filled(draft, USUAL.rollout);
  if (mode === "replace") return { mode, ...guard };
  return { mode, percent, header: mode === "canary" && (header?.name || header?.value) ? header : null, ...guard };
}

/** One server's image and flags would mean nothing to another. */
export function withServer(draft: SpecDraft, server: Server): SpecDraft {
  return { ...draft, server, arguments: "", setup: { ...draft.setup, image: "" } };
}
