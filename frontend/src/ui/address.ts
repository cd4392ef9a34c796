import { useCallback } from "react";
import { useNavigate, useSearchParams } from "react-router";

export type AddressChanges = Record<string, string | readonly string[] | null | undefined>;

/** The state that a page keeps in its address. An empty value leaves the address, and so does `cursor` unless given. */
export function useAddress(): [URLSearchParams, (changes: AddressChanges, options?: { push?: boolean }) => void] {
  const [search] = useSearchParams();
  const navigate = useNavigate();
  const change = useCallback(
    (changes: AddressChanges, { push = false } = {}) => {
      const next = new URLSearchParams(location.search); // not `search`, which lags behind a change just made
      next.delete("cursor");
      for (const [name, given] of Object.entries(changes)) {
        next.delete(name);
        for (const value of [given].flat()) if (value) next.append(name, value);
      }
      void navigate({ search: `?${next}` }, { replace: !push });
    },
    [navigate],
  );
  return [search, change];
}
