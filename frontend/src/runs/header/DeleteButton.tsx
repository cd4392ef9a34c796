import { DeleteOutlined } from "@ant-design/icons";
import { Button } from "antd";
import { useState } from "react";
import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { DeleteDialog } from "@/ui/DeleteDialog";
import { runTitle } from "@/ui/format";
import { useNeedsRole } from "@/ui/role";
import type { RunSummary } from "../model/types";
import { useRemoval } from "../queries";
import { useText } from "../text";

export function DeleteButton({ run }: { run: RunSummary }) {
  const t = useText();
  const navigate = useNavigate();
  const removal = useRemoval(run.id);
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button
        icon={<DeleteOutlined aria-hidden />}
        aria-label={t("removal.action")}
        title={t("removal.action")}
        onClick={() => setAsking(true)}
        {...useNeedsRole()}
      />
      {asking && (
        <DeleteDialog
          title={t("removal.title", { name: runTitle(run) })}
          help={run.finished_at ? t("removal.effect") : `${t("removal.active")} ${t("removal.effect")}`}
          removal={removal}
          onClose={() => setAsking(false)}
          onDeleted={() => void navigate(paths.runs(run.project), { replace: true })}
        />
      )}
    </>
  );
}
