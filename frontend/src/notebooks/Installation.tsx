import { DownloadOutlined } from "@ant-design/icons";
import { Alert, Button } from "antd";
import { useEffect, useEffectEvent, useState } from "react";
import { Refusal } from "@/ui/ProblemList";
import { Sentence } from "@/ui/Sentence";
import styles from "./notebooks.module.css";
import { isInstalling, useInstall, useProgram } from "./queries";
import { useText } from "./text";

interface InstallationProps {
  program: string;
  /** Called when an installation that was seen here has succeeded. */
  onInstalled?: () => void;
}

/** Offers to install a program that the local cluster lacks, and shows how that goes. */
export function Installation({ program: name, onInstalled }: InstallationProps) {
  const t = useText();
  const program = useProgram(name, { awaited: true });
  const install = useInstall(name);
  const [wasMissing, setWasMissing] = useState(false);
  if (program?.installed === false && !wasMissing) setWasMissing(true);
  const isUnderWay = Boolean(program && isInstalling(program));
  const hasArrived = wasMissing && program?.installed && !isUnderWay;
  const announce = useEffectEvent(() => onInstalled?.());
  useEffect(() => void (hasArrived && announce()), [hasArrived]);

  if (!program) return null;
  const { title, installation, installable, may_install: mayInstall } = program;
  if (program.installed && !isUnderWay) return <Alert showIcon type="success" title={t("install.done", { title })} />;
  const failure = installation?.state === "failed" && installation.cause;
  return (
    <section className={styles.installation} aria-label={t("install.label", { title })}>
      <header>
        <p role="status">
          {isUnderWay || mayInstall ? (
            t(isUnderWay ? "install.underWay" : "install.offer", { title })
          ) : (
            <Sentence text={t(installable ? "install.forAdmins" : "install.byHand", { title })} />
          )}
        </p>
        {mayInstall && (
          <Button
            type="primary"
            icon={<DownloadOutlined aria-hidden />}
            loading={install.isPending || isUnderWay}
            onClick={() => install.mutate()}
          >
            {t("install.label", { title })}
          </Button>
        )}
      </header>
      <Refusal error={install.error} />
      {failure && <Alert showIcon type="error" title={<Sentence text={failure} />} />}
      {installation?.log && installation.state !== "succeeded" && (
        <figure tabIndex={0} aria-label={t("install.log")}>
          <pre>{installation.log.trimEnd()}</pre>
        </figure>
      )}
    </section>
  );
}
