/** Where a page goes on to. `wanted` comes from the address, so it counts only if it lies within the workload. */
export function destinationOf(home: string, wanted: string | null, origin: string): string {
  if (!wanted?.startsWith(home)) return home;
  const { pathname, search, hash } = new URL(wanted, origin);
  return pathname.startsWith(home) ? pathname + search + hash : home;
}
