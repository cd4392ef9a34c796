import type { Place, Workload } from "./queries";

export const GPU = "nvidia.com/gpu";
export const GPU_MEMORY = "cubeyard/accelerator-memory";

/** What the fields of a workload's form hold. */
export interface SetupDraft {
  image: string;
  cpu: string;
  memory: string;
  devices: string;
  accelerator: string;
  /** Resources that were given through the API and have no field. */
  others: Record<string, string>;
  /** Undefined for the default. */
  place?: Pick<Place, "cluster" | "group">;
  /** Null for never, and undefined for the default. */
  idleSeconds?: number | null;
}

export function newDraft(image = ""): SetupDraft {
  return { image, cpu: "", memory: "", devices: "", accelerator: GPU, others: {} };
}

type Setup = Pick<Workload, "image" | "resources" | "cluster" | "group"> & Partial<Pick<Workload, "idle_seconds">>;

export function draftOf({ image, resources, cluster, group, idle_seconds }: Setup): SetupDraft {
  const accelerator = Object.keys(resources).find((name) => name.includes("/") && name !== GPU_MEMORY) ?? GPU;
  const { cpu = "", memory = "", [accelerator]: devices = "", ...others } = resources;
  const place = { cluster, group };
  return { image: image ?? "", cpu, memory, devices, accelerator, others, place, idleSeconds: idle_seconds };
}

export function placeIn<Each extends Place>(places: readonly Each[], { place }: SetupDraft): Each | undefined {
  return place ? places.find(({ cluster, group }) => cluster === place.cluster && group === place.group) : places[0];
}

/** The resources and the place, as the routes take them. */
export function requestOf(draft: SetupDraft, places: readonly Place[]) {
  const { cpu, memory, devices, accelerator, others } = draft;
  const amounts = Object.entries({ ...others, cpu, memory, [accelerator.trim() || GPU]: devices });
  const { cluster, group } = draft.place ?? places[0] ?? {};
  const given = amounts.map(([name, amount]) => [name, amount.trim()] as const).filter(([, amount]) => amount);
  return { resources: Object.fromEntries(given), cluster, group };
}
