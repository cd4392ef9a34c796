import { CodeOutlined } from "@ant-design/icons";
import { Button } from "antd";
import { lazy, Suspense, useState } from "react";
import { problemsOf, useReportError } from "@/ui/errors";
import { useNeedsRole } from "@/ui/role";
import { type TerminalRequest, useOpenShell } from "./queries";
import { useText } from "./text";

const ParametersDialog = lazy(() => import("./ParametersDialog"));

/** `request` is called at the click, so that it has the graph as it is then. */
export function DebugButton({ request }: { request: () => TerminalRequest }) {
  const t = useText();
  const guard = useNeedsRole();
  const report = useReportError();
  const open = useOpenShell();
  const [incomplete, setIncomplete] = useState<TerminalRequest>();

  function onError(error: unknown, asked: TerminalRequest) {
    const lacksValues = problemsOf(error).some(({ path }) => path[0] === "body" && path[1] === "parameters");
    if (lacksValues) setIncomplete(asked);
    else report(error);
  }

  return (
    <>
      <Button
        size="small"
        icon={<CodeOutlined aria-hidden />}
        title={t("debug.help")}
        loading={open.isPending}
        onClick={() => open.mutate(request(), { onError })}
        {...guard}
      >
        {t("debug.open")}
      </Button>
      {incomplete && (
        <Suspense>
          <ParametersDialog request={incomplete} onClose={() => setIncomplete(undefined)} />
        </Suspense>
      )}
    </>
  );
}
