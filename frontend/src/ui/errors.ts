import { App } from "antd";
import { useCallback } from "react";
import { ApiError, type Problem } from "@/api/client";
import { useCommonText } from "./text";

export function useErrorMessage(): (error: unknown) => string {
  const t = useCommonText();
  return useCallback(
    (error) => {
      if (error instanceof ApiError && error.status === 0) return t("unreachable");
      if (error instanceof ApiError && error.status === 401) return t("signedOut");
      return error instanceof Error ? error.message : String(error);
    },
    [t],
  );
}

/** For a failed action that has no field to show its error at. */
export function useReportError(): (error: unknown) => void {
  const { message } = App.useApp();
  const describe = useErrorMessage();
  return useCallback((error) => void message.error(describe(error), 8), [message, describe]);
}

export function problemsOf(error: unknown): Problem[] {
  return error instanceof ApiError ? error.problems : [];
}

/** The server's complaint about the field whose path ends with these steps. */
export function fieldError(error: unknown, ...field: (string | number)[]): string | undefined {
  const found = problemsOf(error).find(({ path }) => field.every((step, at) => path.at(at - field.length) === step));
  return found && `${found.message} ${found.fix}`.replace(`${found.path.join(".")}: `, "").trim();
}
