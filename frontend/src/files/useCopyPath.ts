import { App } from "antd";
import { copyText } from "@/ui/clipboard";
import { useReportError } from "@/ui/errors";
import { nameForTasks, type Area } from "./places";
import { useText } from "./text";

/** For a path, the label and action of the button that copies it, or nothing if tasks have no name for it. */
export function useCopyPath(area: Area) {
  const t = useText();
  const { message } = App.useApp();
  const report = useReportError();
  return (path: string) => {
    const text = nameForTasks(area, path);
    if (text === undefined) return undefined;
    const copy = () => void copyText(text).then(() => void message.success(t("copiedPath", { path: text })), report);
    return { text, label: t(area === "storage" ? "copyKey" : "copyPath"), copy };
  };
}
