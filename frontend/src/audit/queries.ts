import { keepPreviousData, useQuery } from "@tanstack/react-query";
import dayjs from "dayjs";
import { api, apiUrl, unwrap, type Schemas } from "@/api/client";

export type Entry = Schemas["AuditEntryView"];
export const DAY = "YYYY-MM-DD";

export function dayIn(address: URLSearchParams, name: "from" | "to") {
  const text = address.get(name) ?? "";
  return /^[12]\d{3}-\d\d-\d\d$/.test(text) && dayjs(text).isValid() ? dayjs(text) : null;
}

/** The address holds whole days, in the reader's time zone. */
export function filterIn(address: URLSearchParams) {
  return {
    user: address.get("user") ?? undefined,
    action: address.get("action") ?? undefined,
    search: address.get("search") ?? undefined,
    since: dayIn(address, "from")?.toISOString(),
    until: dayIn(address, "to")?.add(1, "day").toISOString(),
  };
}
type Filter = ReturnType<typeof filterIn>;

export function useEntries(project: string | undefined, filter: Filter, cursor: string | null) {
  const query = { ...filter, cursor: cursor ?? undefined, limit: 50 };
  return useQuery({
    queryKey: ["audit", project, query],
    queryFn: ({ signal }) =>
      project === undefined
        ? unwrap(api.GET("/api/v1/audit", { params: { query }, signal }))
        : unwrap(api.GET("/api/v1/projects/{project}/audit", { params: { path: { project }, query }, signal })),
    placeholderData: keepPreviousData,
  });
}

export function exportUrl(project: string | undefined, filter: Filter): string {
  return project === undefined
    ? apiUrl("/api/v1/audit.csv", {}, filter)
    : apiUrl("/api/v1/projects/{project}/audit.csv", { project }, filter);
}
