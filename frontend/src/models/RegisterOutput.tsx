import { DeploymentUnitOutlined } from "@ant-design/icons";
import { Button } from "antd";
import { lazy, Suspense, useState } from "react";
import { useNeedsRole } from "@/ui/role";
import { useText } from "./text";

const RegisterDialog = lazy(async () => ({ default: (await import("./RegisterDialog")).RegisterDialog }));

/** Beside an output of a task, on its run's page. */
export function RegisterOutput(source: { run: string; task: string; artifact: string }) {
  const t = useText();
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button
        size="small"
        icon={<DeploymentUnitOutlined aria-hidden />}
        aria-label={t("register.output", { name: source.artifact })}
        title={t("register.output", { name: source.artifact })}
        onClick={() => setOpen(true)}
        {...useNeedsRole()}
      >
        {t("register.verb")}
      </Button>
      <Suspense>{open && <RegisterDialog source={source} onClose={() => setOpen(false)} />}</Suspense>
    </>
  );
}
