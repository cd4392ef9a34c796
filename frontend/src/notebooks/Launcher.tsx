import { Button } from "antd";
import { useState } from "react";
import { Dialog } from "@/ui/Dialog";
import { useReportError } from "@/ui/errors";
import { useNeedsRole } from "@/ui/role";
import { useCommonText } from "@/ui/text";
import { KindIcon, type NotebookKind, NOTEBOOKS, useKindName } from "@/workloads/kinds";
import { useOpenProgram } from "@/workloads/opening";
import { Installation } from "./Installation";
import styles from "./notebooks.module.css";
import { useCreateNotebook, useIsMissing, useProgram } from "./queries";
import { useText } from "./text";

/** The first step: one click for each kind of notebook. */
export function Launcher() {
  const t = useText();
  return (
    <div className={styles.launcher}>
      <h2>{t("none")}</h2>
      <p className="quiet">{t("noneHelp")}</p>
      <ul>
        {NOTEBOOKS.map((kind) => (
          <Offer key={kind} kind={kind} />
        ))}
      </ul>
    </div>
  );
}

function Offer({ kind }: { kind: NotebookKind }) {
  const t = useText();
  const common = useCommonText();
  const title = useKindName()(kind);
  const needsRole = useNeedsRole();
  const isMissing = useIsMissing(kind);
  const mayInstall = useProgram(kind)?.may_install;
  const creation = useCreateNotebook();
  const open = useOpenProgram();
  const report = useReportError();
  const [installing, setInstalling] = useState(false);
  // Not `mutate`, whose callbacks are dropped when the list takes this card's place.
  const launch = () => void creation.mutateAsync({ kind }).then(open, report);
  return (
    <li>
      <KindIcon kind={kind} size={44} />
      <h3>{title}</h3>
      <p className="quiet">{t(`about.${kind}`)}</p>
      {isMissing ? (
        <Button onClick={() => setInstalling(true)}>
          {t(mayInstall ? "install.start" : "install.how", { title })}
        </Button>
      ) : (
        <Button type="primary" {...needsRole} loading={creation.isPending} onClick={launch}>
          {t("open", { title })}
        </Button>
      )}
      {installing && (
        <Dialog
          width={640}
          title={t("install.label", { title })}
          okText={t("open", { title })}
          cancelText={common("close")}
          okButtonProps={{ disabled: isMissing || needsRole.disabled }}
          confirmLoading={creation.isPending}
          onOk={launch}
          onCancel={() => setInstalling(false)}
        >
          <Installation program={kind} />
        </Dialog>
      )}
    </li>
  );
}
