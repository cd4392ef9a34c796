import { Button, Drawer } from "antd";
import { useState } from "react";
import { Failure, Loading } from "@/ui/states";
import { Time } from "@/ui/time";
import { useVersions, type VersionSummary } from "./queries";
import { useText } from "./text";
import { VersionComparison } from "./VersionComparison";
import { VersionTags } from "./VersionTags";
import styles from "./versions.module.css";

interface VersionsDrawerProps {
  pipelineId: number;
  open: boolean;
  onClose: () => void;
  /** With the number of the version that restoring made. */
  onRestored: (version: number) => void;
}

export function VersionsDrawer({ open, onClose, ...history }: VersionsDrawerProps) {
  return (
    <Drawer
      open={open}
      onClose={onClose}
      title={useText()("versions.title")}
      size="min(1120px, 100vw)"
      styles={{ body: { display: "flex", padding: 0 } }}
      destroyOnHidden
    >
      <History {...history} />
    </Drawer>
  );
}

function History({ pipelineId, onRestored }: Pick<VersionsDrawerProps, "pipelineId" | "onRestored">) {
  const t = useText();
  const history = useVersions(pipelineId);
  const [chosen, setChosen] = useState<number>();
  const [newest] = history.data ?? [];
  if (!history.data || !newest) {
    return history.error ? <Failure error={history.error} onRetry={history.refetch} /> : <Loading />;
  }
  const shown = history.data.find(({ number }) => number === chosen) ?? newest;
  return (
    <>
      <nav className={styles.history} aria-label={t("versions.title")}>
        {history.data.map((version) => (
          <button
            key={version.number}
            type="button"
            aria-current={version === shown}
            className={styles.entry}
            onClick={() => setChosen(version.number)}
          >
            <Entry version={version} newest={version === newest} />
          </button>
        ))}
        {history.hasNextPage && (
          <Button type="link" loading={history.isFetchingNextPage} onClick={() => void history.fetchNextPage()}>
            {t("versions.older")}
          </Button>
        )}
      </nav>
      <VersionComparison
        pipelineId={pipelineId}
        version={shown}
        versions={history.data}
        hasOlder={history.hasNextPage}
        newest={newest.number}
        onRestored={(number) => {
          setChosen(undefined);
          onRestored(number);
        }}
      />
    </>
  );
}

function Entry({ version, newest }: { version: VersionSummary; newest: boolean }) {
  const t = useText();
  const { number, note, restored_from, author, created_at } = version;
  const words = note || (restored_from !== null && t("versions.restoredFrom", { version: restored_from }));
  return (
    <>
      <span className={styles.entryTitle}>
        <strong>{t("version.numbered", { version: number })}</strong>
        <VersionTags version={version} newest={newest} />
      </span>
      {words && <span className={styles.note}>{words}</span>}
      <span className={`${styles.byline} truncate`}>
        <Time at={created_at} />
        {author && ` · ${author}`}
      </span>
    </>
  );
}
