import dayjs from "dayjs";
import { useEffect, useState } from "react";
import { useLanguage, type Language } from "@/app/i18n";
import { formatDuration } from "./format";
import { useCommonText } from "./text";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const UNITS = [
  ["day", DAY],
  ["hour", HOUR],
  ["minute", MINUTE],
] as const;
const relative: Partial<Record<Language, Intl.RelativeTimeFormat>> = {};

/** The present time, renewed at this interval, or never with null. */
export function useNow(interval: number | null): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (interval === null) return;
    setNow(Date.now());
    const timer = setInterval(() => setNow(Date.now()), interval);
    return () => clearInterval(timer);
  }, [interval]);
  return now;
}

export function formatInstant(at: string | number): string {
  return dayjs(at).format("YYYY-MM-DD HH:mm:ss");
}

/** "5 minutes ago" within a week, else the date. The exact time shows on hovering. */
export function Time({ at }: { at: string }) {
  const t = useCommonText();
  const language = useLanguage();
  const ahead = Date.parse(at) - useNow(MINUTE / 2);
  const distance = Math.abs(ahead);
  const [unit, length] = UNITS.find(([, length]) => distance >= length) ?? [];
  let text = t("justNow");
  if (distance >= 7 * DAY) text = dayjs(at).format("YYYY-MM-DD");
  else if (unit && length) {
    text = (relative[language] ??= new Intl.RelativeTimeFormat(language)).format(Math.trunc(ahead / length), unit);
  }
  return (
    <time dateTime={at} title={formatInstant(at)} style={{ whiteSpace: "nowrap" }}>
      {text}
    </time>
  );
}

/** It counts up until `to` is known. */
export function Duration({ from, to }: { from: string | null; to: string | null }) {
  const now = useNow(from && !to ? 1000 : null);
  return (
    <span className="numeric" style={{ whiteSpace: "nowrap" }}>
      {from ? formatDuration((to ? Date.parse(to) : now) - Date.parse(from)) : "–"}
    </span>
  );
}
