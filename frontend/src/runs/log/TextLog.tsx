import { useEffect, useEffectEvent, useRef, useState } from "react";
import { saveAs } from "@/ui/download";
import { useText } from "../text";
import { LogPane } from "./LogPane";
import { LogScreen, type LogStatus } from "./LogScreen";

interface TextLogProps {
  /** Undefined while it loads. */
  text: string | undefined;
  complete: boolean;
  /** What a download is called. */
  fileName: string;
  error?: unknown;
  onRetry?: () => unknown;
}

/** A log that the page holds as one text. Import it lazily: it brings CodeMirror. */
export default function TextLog({ text, complete, fileName, error, onRetry }: TextLogProps) {
  const t = useText();
  const place = useRef<HTMLDivElement>(null);
  const [screen, setScreen] = useState<LogScreen>();
  const [status, setStatus] = useState<LogStatus>();
  const makeScreen = useEffectEvent(() => new LogScreen(place.current as HTMLElement, t("log.text"), setStatus));
  useEffect(() => {
    const made = makeScreen();
    setScreen(made);
    return () => made.destroy();
  }, []);
  useEffect(() => {
    if (text !== undefined) screen?.replace(text);
  }, [screen, text]);

  const save = () => saveAs(new Blob([text ?? ""], { type: "text/plain" }), fileName);
  const silence = t(complete ? "log.blank" : "log.blankSoFar");
  return <LogPane {...{ place, screen, status, complete, silence, error, onRetry }} download={{ onClick: save }} />;
}
