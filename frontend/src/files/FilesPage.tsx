import { DatabaseOutlined, LockOutlined, TeamOutlined } from "@ant-design/icons";
import { Tabs } from "antd";
import { useProject } from "@/app/session";
import { useAddress } from "@/ui/address";
import { Page } from "@/ui/Page";
import styles from "./files.module.css";
import { FolderPanel } from "./FolderPanel";
import { AREAS, joinPath, nameForTasks } from "./places";
import { useText } from "./text";
import { UploadTray } from "./UploadTray";

const ICONS = { private: LockOutlined, shared: TeamOutlined, storage: DatabaseOutlined };

export function FilesPage() {
  const t = useText();
  const project = useProject().name;
  const [address, change] = useAddress();
  const area = AREAS.find((each) => each === address.get("area")) ?? "shared";
  const path = joinPath(address.get("path") ?? "");
  const mount = nameForTasks(area, "");

  const tabs = AREAS.map((key) => {
    const Icon = ICONS[key];
    const children = key === area && (
      <>
        <p className={styles.about}>
          {t(`about.${area}`)} {mount && <code>{mount}</code>}
        </p>
        <FolderPanel key={`${project}/${path}`} place={{ area, project }} path={path} />
      </>
    );
    return { key, label: t(`area.${key}`), icon: <Icon aria-hidden />, children };
  });
  return (
    <Page title={t("title")} description={t("description")}>
      <Tabs
        className={styles.tabs}
        activeKey={area}
        items={tabs}
        onChange={(to) => change({ area: to, path: null, search: null, file: null }, { push: true })}
      />
      <UploadTray />
    </Page>
  );
}
