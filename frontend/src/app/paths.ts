type Search = Record<string, string | number | undefined | readonly string[]>;

function within(project: string, rest: string, search: Search = {}): string {
  const query = new URLSearchParams();
  for (const [name, given] of Object.entries(search)) {
    for (const value of [given].flat()) if (value !== undefined) query.append(name, String(value));
  }
  return `/projects/${encodeURIComponent(project)}${rest}${query.size ? `?${query}` : ""}`;
}

/** The studio's addresses. The server's `PAGE_RULES` must cover them. */
export const paths = {
  projects: () => "/projects",
  account: () => "/account",
  installationAudit: () => "/audit",
  home: (project: string) => within(project, ""),
  pipelines: (project: string) => within(project, "/pipelines"),
  newPipeline: (project: string) => within(project, "/pipelines/new/edit"),
  pipeline: (project: string, id: number | string, search?: Search) => within(project, `/pipelines/${id}`, search),
  editor: (project: string, id: number | string, search?: Search) => within(project, `/pipelines/${id}/edit`, search),
  runs: (project: string, search?: Search) => within(project, "/runs", search),
  run: (project: string, id: string, search?: Search) => within(project, `/runs/${id}`, search),
  compare: (project: string, runs: readonly string[]) => within(project, "/runs/compare", { run: runs }),
  pipelineAlerts: (project: string, id: number | string) => within(project, `/pipelines/${id}/alerts`),
  pipelineSizing: (project: string, id: number | string) => within(project, `/pipelines/${id}/sizing`),
  schedules: (project: string, search?: Search) => within(project, "/schedules", search),
  newSchedule: (project: string, search?: Search) => within(project, "/schedules/new", search),
  schedule: (project: string, id: number | string, search?: Search) => within(project, `/schedules/${id}`, search),
  editSchedule: (project: string, id: number | string) => within(project, `/schedules/${id}/edit`),
  slot: (project: string, schedule: number, unixSeconds: number, search?: Search) =>
    within(project, `/schedules/${schedule}/at/${unixSeconds}`, search),
  alerts: (project: string, search?: Search) => within(project, "/alerts", search),
  usage: (project: string, search?: Search) => within(project, "/usage", search),
  cleanup: (project: string, search?: Search) => within(project, "/cleanup", search),
  experiments: (project: string) => within(project, "/experiments"),
  studies: (project: string) => within(project, "/studies"),
  newStudy: (project: string, search?: Search) => within(project, "/studies/new", search),
  study: (project: string, id: number | string, search?: Search) => within(project, `/studies/${id}`, search),
  datasets: (project: string, search?: Search) => within(project, "/datasets", search),
  dataset: (project: string, name: string, search?: Search) =>
    within(project, `/datasets/${encodeURIComponent(name)}`, search),
  datasetVersion: (project: string, name: string, version: number | string, search?: Search) =>
    within(project, `/datasets/${encodeURIComponent(name)}/versions/${encodeURIComponent(version)}`, search),
  sources: (project: string, search?: Search) => within(project, "/sources", search),
  source: (project: string, name: string, search?: Search) =>
    within(project, `/sources/${encodeURIComponent(name)}`, search),
  labelling: (project: string, search?: Search) => within(project, "/labelling", search),
  /** `dataset` is a version, such as `photos@3`. */
  newLabelling: (project: string, dataset?: string) => within(project, "/labelling", { new: 1, dataset }),
  labellingProject: (project: string, name: string, search?: Search) =>
    within(project, `/labelling/${encodeURIComponent(name)}`, search),
  workbench: (project: string, name: string, search?: Search) =>
    within(project, `/labelling/${encodeURIComponent(name)}/work`, search),
  features: (project: string, search?: Search) => within(project, "/features", search),
  featureView: (project: string, name: string, search?: Search) =>
    within(project, `/features/${encodeURIComponent(name)}`, search),
  models: (project: string) => within(project, "/models"),
  model: (project: string, name: string) => within(project, `/models/${encodeURIComponent(name)}`),
  modelVersion: (project: string, name: string, version: number | string) =>
    within(project, `/models/${encodeURIComponent(name)}/versions/${encodeURIComponent(version)}`),
  compareVersions: (project: string, name: string, versions: readonly number[]) =>
    within(project, `/models/${encodeURIComponent(name)}/compare`, { version: versions.map(String) }),
  services: (project: string, search?: Search) => within(project, "/services", search),
  service: (project: string, name: string, search?: Search) =>
    within(project, `/services/${encodeURIComponent(name)}`, search),
  templates: (project: string) => within(project, "/templates"),
  newTemplate: (project: string, search?: Search) => within(project, "/templates/new", search),
  template: (project: string, scope: string, name: string, search?: Search) =>
    within(project, `/templates/${scope}/${encodeURIComponent(name)}`, search),
  notebooks: (project: string, search?: Search) => within(project, "/notebooks", search),
  workload: (project: string, id: string, search?: Search) => within(project, `/workloads/${id}`, search),
  images: (project: string, search?: Search) => within(project, "/images", search),
  image: (project: string, id: number | string) => within(project, `/images/${id}`),
  build: (project: string, id: number | string) => within(project, `/builds/${id}`),
  files: (project: string, search?: Search) => within(project, "/files", search),
  secrets: (project: string) => within(project, "/secrets"),
  capacity: (project: string, search?: Search) => within(project, "/capacity", search),
  settings: (project: string, search?: Search) => within(project, "/settings", search),
  audit: (project: string) => within(project, "/audit"),
};
