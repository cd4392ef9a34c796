import dayjs from "dayjs";
import { useEffect, useState } from "react";
import { useLanguage } from "@/app/preferences";
import { formatDuration } from "./format";
import { useCommonText } from "./text";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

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
  const words = new Intl.RelativeTimeFormat(useLanguage());
  const ahead = Date.parse(at) - useNow(MINUTE / 2);
  const distance = Math.abs(ahead);
  let text = dayjs(at).format("YYYY-MM-DD");
  if (distance < MINUTE) text = t("justNow");
  else if (distance < HOUR) text = words.format(Math.trunc(ahead / MINUTE), "minute");
  else if (distance < DAY) text = words.format(Math.trunc(ahead / HOUR), "hour");
  else if (distance < 7 * DAY) text = words.format(Math.trunc(ahead / DAY), "day");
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
